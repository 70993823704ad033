import io
import random
import secrets
from types import SimpleNamespace

import pypdfium2
import pytest
import trustme
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.programs import free_port
from tests.support import Server, picture


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A folder with report.pdf, of 20 MB and two small figures, and photo.jpg, which is the second of them: red."""
    folder = tmp_path_factory.mktemp("files")
    canvas = Canvas(pdf := io.BytesIO(), invariant=True)
    figures = [("Figure 1. Seismic section with faults", (0.2, 0.2, 1)), ("Figure 2. Iron ore", (1, 0.1, 0.1))]
    for seed, (caption, tint) in enumerate(figures):
        image = Image.fromarray(((picture(seed) // 2 + 128) * tint).astype("uint8"))
        canvas.drawImage(ImageReader(image), 150, 400, 300, 300)
        canvas.drawString(150, 380, caption)
        canvas.showPage()
    canvas.save()
    image.save(folder / "photo.jpg")
    document = pypdfium2.PdfDocument(pdf.getvalue())
    document.new_attachment("survey.bin").set_data(random.Random(0).randbytes(20 << 20))
    document.save(folder / "report.pdf")
    document.close()
    assert (folder / "report.pdf").stat().st_size > 20 << 20
    return folder


@pytest.fixture(scope="module")
def archive(clip, tmp_path_factory):
    """The real server, over TLS and with a key. `access` holds a client's options, and `variables` the same."""
    folder, authority, key = tmp_path_factory.mktemp("secured"), trustme.CA(), secrets.token_hex(16)
    authority.cert_pem.write_to_path(ca := folder / "ca.pem")
    certificate = authority.issue_cert("localhost", "127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    http = f"127.0.0.1:{free_port()}"
    settings = {"OUTCROP_TLS_CERT": folder / "cert.pem", "OUTCROP_TLS_KEY": folder / "key.pem", "OUTCROP_TLS_CA": ca}
    with Server(folder / "home", OUTCROP_ADMIN_KEY=key, OUTCROP_HTTP_ADDRESS=http, **settings) as server:
        port = int(server.address.rpartition(":")[2])
        address = f"localhost:{port}"
        yield SimpleNamespace(
            address=address,
            port=port,
            url=f"https://{http}",
            ca=ca,
            access={"key": key, "ca": ca},
            variables={"OUTCROP_SERVER": address, "OUTCROP_KEY": key, "OUTCROP_TLS_CA": ca},
        )
