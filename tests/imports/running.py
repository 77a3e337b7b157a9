from imports import access, actions, files
from imports.tasks import advance_imports


def read_file(data, **hints):
    return files.read_file(data.encode() if isinstance(data, str) else data, files.Hints(**hints))


def said(data, **hints):
    """Each row's text, or else the code and column that rule it out."""
    return [
        "{0.code} {0.field}".format(*row.obstacle.reasons) if row.obstacle else row.fields["text"]
        for row in read_file(data, **hints).records
    ]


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
