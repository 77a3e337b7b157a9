from imports import access, actions
from imports.tasks import advance_imports


def preview(world, text, **defaults):
    defaults = {"user": "ana", "agent": "helper"} | defaults
    batch = actions.upload(world.operator, text.encode(), **defaults)
    advance_imports()
    return batch


def finish(world, batch):
    actions.start(world.operator, batch.pk)
    advance_imports()
    return outcomes(world, batch)


def outcomes(world, batch):
    report = access.report(access.rows(world.operator, batch))
    return [" ".join([line.result, *line.codes]) for line in report]


def run(world, text, **defaults):
    return finish(world, preview(world, text, **defaults))
