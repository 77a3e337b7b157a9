from collections.abc import Iterator

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from oversight.streaming import json_chunks


def attachment(
    content: bytes | str | Iterator[bytes], filename: str, content_type: str
) -> HttpResponseBase:
    """A file to save. An iterator is sent as it is produced."""
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    kind = StreamingHttpResponse if isinstance(content, Iterator) else HttpResponse
    return kind(content, content_type, headers={"Content-Disposition": disposition})


def json_attachment(data: object, filename: str) -> HttpResponseBase:
    return attachment(json_chunks(data), filename, "application/json")
