"""Background work in small jobs, each a row in the database and a Celery task.

What must be done is recorded on the product's own rows, such as an export that is waiting. A
periodic task finds those rows and starts a job for each:

    @job(threads=2, per_tenant=1)
    def write(tenant_id, export_id): ...

    @shared_task(every=2)
    def write_exports():
        write.start(waiting_exports.values_list("tenant", "pk"))

An action that leaves such a row calls `wake`, so that the periodic task runs at the commit.
"""
