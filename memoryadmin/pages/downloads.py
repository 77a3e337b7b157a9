import json

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(content: bytes | str, filename: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})


def json_attachment(data: object, filename: str) -> HttpResponse:
    return attachment(json.dumps(data, indent=2, ensure_ascii=False), filename, "application/json")
