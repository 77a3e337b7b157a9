FROM python:3.11-slim-trixie AS build
COPY . /source
RUN python -m venv /opt/memoryadmin \
    && /opt/memoryadmin/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim-trixie
# `restore` reads the PostgreSQL backups of 0.2.0 and earlier with pg_restore.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data memoryadmin
COPY --from=build /opt/memoryadmin /opt/memoryadmin
ENV PATH=/opt/memoryadmin/bin:$PATH MEMORYADMIN_HOME=/data/home HF_HOME=/data/models
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=5m --timeout=15s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["memoryadmin"]
CMD ["serve", "--host", "0.0.0.0"]
