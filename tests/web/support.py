"""What the tests of the HTTP door share: requests, a browser, and small files."""

import base64
import contextlib
import http.client
import io
import json
import mimetypes
import shutil
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.programs import missing
from tests.support import as_file, picture

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


def connection(url):
    return contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=120))


def request(url, verb, path, body=None, headers=()):
    """The response, with its whole `body`."""
    with connection(url) as opened:
        opened.request(verb, path, body, dict(headers))
        response = opened.getresponse()
        response.body = response.read()
    if "json" in response.headers["content-type"]:
        response.lines = [json.loads(line) for line in response.body.splitlines()]
        response.json = response.lines[0] if response.lines else None
    return response


def path(method, **fields):
    """`method` is such as Search/Search."""
    return f"/outcrop.v1.{method.replace('/', 'Service/')}" + (f"?{urlencode(fields, doseq=True)}" if fields else "")


def post(url, method, headers=(), **fields):
    return request(url, "POST", path(method), json.dumps(fields), {"content-type": "application/json", **dict(headers)})


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("needs chromium on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET.split(), "--disable-sync"])


def open_view(page, client, view, **fields):
    page.goto(f"/#/{view}?{urlencode({'collection': client.collection, **fields})}")
    page.get_by_role("navigation").wait_for()


def drop(page, zone, files):
    """Drags files, by name and content, over the page and onto one of the zones that appear."""
    script = """(files) => {
        const transfer = new DataTransfer();
        for (const [name, type, data] of files) {
            transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name, { type }));
        }
        return transfer;
    }"""
    parts = [[name, mimetypes.guess_type(name)[0], base64.b64encode(data).decode()] for name, data in files.items()]
    event = {"dataTransfer": page.evaluate_handle(script, parts)}
    page.dispatch_event("main", "dragenter", event)
    page.locator(".drop-zone:visible", has_text=zone).dispatch_event("drop", event)


def pictures_load(page, selector, count):
    script = (
        "([selector, count]) => [...document.querySelectorAll(selector)].filter((i) => i.naturalWidth).length === count"
    )
    page.wait_for_function(script, arg=[selector, count])


def report(caption, seed=0):
    """A PDF with one picture, in the upper half of its second page."""
    canvas = Canvas(buffer := io.BytesIO(), pagesize=(600, 800), invariant=True)
    canvas.drawString(72, 700, "A report")
    canvas.showPage()
    canvas.drawImage(ImageReader(io.BytesIO(as_file(picture(seed)))), 150, 420, 300, 300)
    canvas.setFontSize(10)
    canvas.drawString(150, 400, f"Figure 1. {caption}")
    canvas.save()
    return buffer.getvalue()


def tinted(colour, seed):
    """A picture that is mostly red (0), green (1) or blue (2)."""
    pixels = picture(seed) // 4
    pixels[..., colour] += 180
    return as_file(pixels)


def add_tinted(client, label, colour, seeds, **options):
    """Returns the ids of the documents, which are still being read."""
    labels = [label] if label else None
    return [client.add(tinted(colour, n), id=f"{n:02}.png", labels=labels, wait=False, **options).id for n in seeds]
