"""Every public RPC, called without a key, with too low a role, for another collection and for an outsider."""

import types

import grpc
import pytest

from outcrop import errors
from outcrop.client import Client
from outcrop.gateway.roles import ROLES
from outcrop.v1.keys_pb2 import ROLE_ADMIN, ROLE_READ, ROLE_WRITE
from tests.cluster import ADMIN_KEY
from tests.protos import INTERNAL, PUBLIC, call, request_type
from tests.support import Server, as_file, picture

Code = grpc.StatusCode
FILE = as_file(picture(100))
ARCHIVE_WIDE = ("CreateKey", "ListKeys", "RevokeKey", "Backup", "Check")
STATELESS = ("GetSpace", "EmbedImage", "EmbedTexts", "ExtractFigures", "Evaluate", "Classify", "GetOwnKey")
CHANGING = ("Create", "Update", "Delete", "Upload", "Set", "Train", "Activate", "Deactivate", "Fit", "Retry", "Cancel")


@pytest.fixture(scope="module")
def vault(clip, tmp_path_factory):
    """A collection in which everything is for the group `board`, and says SECRET wherever it can."""
    with (
        Server(tmp_path_factory.mktemp("vault"), OUTCROP_ADMIN_KEY=ADMIN_KEY) as server,
        Client(server.address, collection="vault", key=ADMIN_KEY) as admin,
        grpc.insecure_channel(server.address) as channel,
    ):
        admin.create_collection(spaces=["clip@1"], ocr=False)
        hidden = {"readers": ["board"], "metadata": {"SECRET field": "SECRET value"}, "wait": False}
        for seed in range(13):  # the last is a copy of the first
            admin.add(as_file(picture(seed % 12)), id=f"SECRET {seed}", labels=["ab"[seed % 2]], **hidden)
        admin.add(b"no picture", id="SECRET failed", **hidden)
        admin.add(as_file(picture(50), "PDF"), id="SECRET unlabelled", **hidden)
        admin.settle()
        job = admin.wait_for_job(admin.train("kinds", type="linear"))
        admin.settle()

        def key(role, **limits):
            return admin.create_key("someone", role, **limits).secret

        yield types.SimpleNamespace(
            server=server,
            admin=admin,
            channel=channel,
            job=job.id,
            figure=next(admin.figures({"document": "SECRET unlabelled"})).id,
            keys={role: key(role, collections=["vault"]) for role in ("read", "write", "admin")},
            neighbour=key("admin", collections=["another"]),
            outsider=key("write", groups=["staff"]),
        )


def aimed(vault, name):
    """The messages of a call that would get or change something of the vault, if it were allowed to."""
    figure, image, method = vault.figure, {"file": FILE}, name.partition("/")[2]
    document, classifier = {"id": "SECRET 0"}, {"name": "kinds"}
    figure_id, job, everything = {"id": figure}, {"id": vault.job}, {"all": True}
    if method == "UploadDocument":
        return [{"header": {"collection": "vault", **document}}, {"chunk": FILE}]
    if method == "ExtractFigures":
        return [{"options": {"skip_ocr": True, "skip_kinds": True}}, {"chunk": FILE}]
    fields = {
        **dict.fromkeys(("GetDocument", "DeleteDocument", "DownloadDocument"), document),
        **dict.fromkeys(("GetFigure", "GetFigureImage", "GetFigurePage"), figure_id),
        **dict.fromkeys(("WatchJob", "CancelJob"), job),
        **dict.fromkeys(("RetryDocuments", "CancelDocuments"), everything),
        **dict.fromkeys(("GetClassifier", "ListMistakes", "SuggestLabels", "TrainClassifier"), classifier),
        **dict.fromkeys(("ActivateClassifier", "DeactivateClassifier", "DeleteClassifier"), classifier),
        "UpdateDocument": {**document, "changes": {"readers": {}}},
        "BatchGetDocuments": {"ids": ["SECRET 0"]},
        "BatchGetThumbnails": {"ids": [figure]},
        "SetLabels": {"figures": [{"figure_id": figure, "labels": ["defaced"]}]},
        "CountFigures": {"by": ["document"]},
        "Search": {"text": "rock"},
        "Segment": {"figure_id": figure},
        "Classify": {"image": image},
        "EmbedImage": {"image": image, "space": "clip@1"},
        "CreateKey": {"name": "mine", "role": ROLE_ADMIN},
    }.get(method, {})
    return [fields | ({"collection": "vault"} if "collection" in request_type(name).DESCRIPTOR.fields_by_name else {})]


def ask(vault, name, **headers):
    return call(vault.channel, name, *aimed(vault, name), **headers)


def state(vault):
    admin = vault.admin
    return admin.status(), list(admin.documents()), list(admin.figures()), list(admin.classifiers()), list(admin.keys())


def refusals(vault, names, **headers):
    before = state(vault)
    answers = {name: ask(vault, name, **headers) for name in names}
    assert state(vault) == before
    assert not any(answer.replies for answer in answers.values())
    return {answer.code for answer in answers.values()}


def test_every_rpc_has_a_role_and_none_that_changes_anything_is_for_readers(vault):
    assert set(ROLES) == set(PUBLIC)
    assert not [name for name, role in ROLES.items() if role == ROLE_READ and name.split("/")[1].startswith(CHANGING)]
    assert all(ROLES[name] == ROLE_ADMIN for name in PUBLIC if name.endswith(ARCHIVE_WIDE))
    assert {call(vault.channel, name, key=ADMIN_KEY).code for name in INTERNAL} == {Code.UNIMPLEMENTED}


def test_no_key_and_a_false_key_get_nothing(vault):
    revoked = vault.admin.create_key("gone", "admin")
    vault.admin.revoke_key(revoked.id)
    genuine = vault.keys["admin"]
    for key in (None, "", "x", genuine[:-1] + "01"[genuine[-1] == "0"], genuine[:21], revoked.secret):
        assert refusals(vault, PUBLIC, key=key) == {Code.UNAUTHENTICATED}


@pytest.mark.parametrize(("role", "rank"), [("read", ROLE_READ), ("write", ROLE_WRITE)])
def test_too_low_a_role_gets_nothing(vault, role, rank):
    assert refusals(vault, [n for n in PUBLIC if ROLES[n] > rank], key=vault.keys[role]) == {Code.PERMISSION_DENIED}


def test_the_key_of_another_collection_gets_nothing(vault):
    of_no_collection = ("GetSpace", "EmbedTexts", "ExtractFigures", "Evaluate", "GetOwnKey", "ListCollections")
    names = [name for name in PUBLIC if name.split("/")[1] not in of_no_collection]
    assert refusals(vault, names, key=vault.neighbour) == {Code.PERMISSION_DENIED}
    assert list(Client(vault.server.address, key=vault.neighbour).collections()) == []
    wide = [name for name in PUBLIC if name.endswith(ARCHIVE_WIDE)]
    assert refusals(vault, wide, key=vault.keys["admin"]) == {Code.PERMISSION_DENIED}


def test_a_reader_outside_the_group_gets_nothing(vault):
    """What a member gets must differ, which shows that each call was aimed well."""
    same_for_all = (*STATELESS, "ListCollections", "ListSpaceVersions", "CreateCollection")
    of_the_collection = ("ActivateClassifier", "DeactivateClassifier", "DeleteClassifier")
    names = [name for name in PUBLIC if name.split("/")[1] not in same_for_all + of_the_collection]
    outsiders = (
        {"key": ADMIN_KEY, "groups": "staff"},
        {"key": ADMIN_KEY, "groups": ","},
        {"key": vault.outsider},
        {"key": vault.outsider, "groups": "board,staff"},  # it cannot claim more than its key has
    )
    before = state(vault)
    for name in names:
        for headers in outsiders:
            answer = ask(vault, name, **headers)
            told = "".join(map(str, answer.replies))
            assert not any(word in told for word in ("SECRET", vault.figure, vault.job, "evaluation", "chunk")), name
            assert not any(f"{counted}:" in told for counted in ("documents", "figures", "count", "examples")), name
            if ROLES[name] == ROLE_READ:
                entitled = ask(vault, name, key=vault.keys["read"])
                assert entitled.code == Code.OK and entitled.replies != answer.replies, name
    assert state(vault) == before
    assert "SECRET" in str(ask(vault, "outcrop.v1.SearchService/Search", key=ADMIN_KEY, groups="x,board").replies)


def test_a_report_is_shown_to_those_for_whom_it_was_made(vault):
    member = vault.admin.as_reader(["board"])
    version = member.wait_for_job(member.train("own", type="linear", activate=False)).version
    assert member.classifier("own", version).evaluation and [job.title for job in member.jobs()] == ["train own"]
    assert vault.admin.as_reader(["staff"]).classifier("own", version).evaluation is None


def test_a_stream_ends_when_its_key_is_revoked(vault):
    key = vault.admin.create_key("watcher")
    with Client(vault.server.address, collection="vault", key=key.secret) as watcher:
        states = watcher.watch(follow=True)
        next(states)
        vault.admin.revoke_key(key.id)
        with pytest.raises(errors.Unauthenticated, match="revoked"):
            for number in range(200):
                vault.admin.add(b"", id=f"empty {number}", wait=False)
                next(states)


def test_the_store_holds_no_secret(vault):
    stored = b"".join(path.read_bytes() for path in vault.server.home.rglob("*") if path.is_file())
    assert not any(secret[-24:].encode() in stored for secret in (*vault.keys.values(), ADMIN_KEY))
