"""Files on a web server, and the secrets of their URLs."""

import base64
import json
import pickle
from pathlib import Path

import pytest
import vocabc
from support import MODEL as MODEL_FLAGS

from remote.bucket import MODEL, command, contents, jsonl, without_manifest
from remote.servers import Reply, file_reply, serving

PASSWORD, QUERY = "pass-word", "?Expires=1&Signature=si%2Fgn%3D"


class Site:
    """Serves the working folder."""

    def __init__(self):
        self.abilities, self.before = {}, lambda _: None

    def answer(self, request):
        path = Path(request.path.partition("?")[0].lstrip("/"))
        if reply := self.before(request):
            return reply
        if path.is_dir():
            return Reply(200, b'<a href="a.jsonl">a.jsonl</a>', {"content-type": "text/html"})
        return file_reply(request, path.read_bytes(), **self.abilities) if path.exists() else Reply(404)


@pytest.fixture
def site():
    Path("a.jsonl").write_bytes(jsonl(1_500_000))
    vocabc.compile("a.jsonl", "a", **MODEL)
    with serving((site := Site()).answer) as site.url:
        yield site


@pytest.mark.parametrize("abilities", [{}, {"has_ranges": False}, {"has_etag": False}], ids=str)
def test_a_corpus_and_a_compiled_folder(site, abilities):
    site.abilities = abilities
    vocabc.compile(f"{site.url}/a.jsonl", "out", **MODEL)
    assert without_manifest(contents("out")) == without_manifest(contents("a"))
    assert vocabc.verify(f"{site.url}/a").ok
    assert vocabc.open(f"{site.url}/a/")[-1]["input_ids"].tolist() == vocabc.open("a")[-1]["input_ids"].tolist()


def test_a_file_that_changes_fails_the_run(site):
    def replace(request):
        if request.headers.get("range", "").startswith("bytes=65536-"):
            Path("a.jsonl").write_bytes(jsonl(1_600_000, seed=1))

    site.before = replace
    pytest.raises(vocabc.FileError, vocabc.check, f"{site.url}/a.jsonl", **MODEL).match("changed")


def test_a_server_in_trouble_is_no_missing_file(site):
    site.before = lambda request: Reply(503) if request.path.endswith("ids.idx") else None
    Path("ids.bin").write_bytes(bytes(64))
    with pytest.raises(vocabc.FileError, match="ids.idx: the server answers 503"):
        vocabc.verify(f"{site.url}/ids.bin", dtype="uint16", embedding_size=9)
    pytest.raises(FileNotFoundError, vocabc.check, f"{site.url}/b.jsonl", **MODEL)


@pytest.mark.parametrize("name", ["corpus", "corpus/*.jsonl"])
def test_no_folder_is_guessed_from_a_page(site, name):
    Path("corpus").mkdir()
    pytest.raises(vocabc.UsageError, vocabc.check, f"{site.url}/{name}", **MODEL).match("lists no folders")


def test_it_is_no_output(site):
    pytest.raises(vocabc.UsageError, vocabc.compile, "a.jsonl", f"{site.url}/out", **MODEL).match("cannot be an output")


@pytest.fixture
def signed(site):
    """Makes URLs with the only password and query that the site accepts."""
    login = "Basic " + base64.b64encode(f"user:{PASSWORD}".encode()).decode()

    def check(request):
        return None if request.path.endswith(QUERY) and request.headers.get("authorization") == login else Reply(403)

    site.before = check
    return lambda name: site.url.replace("://", f"://user:{PASSWORD}@") + f"/{name}{QUERY}"


def assert_no_secrets(*texts):
    assert not [text for text in map(str, texts) if PASSWORD in text or "Signature" in text]


def test_no_secret_reaches_a_manifest_a_report_or_a_message(site, signed):
    Path("bad.jsonl").write_bytes(b"not JSON\n" + Path("a.jsonl").read_bytes())
    Path("sizes.json").write_text('{"rows": 4096}')
    sizes = ("--vocab", MODEL["vocab"], f"--embedding-size={signed('sizes.json')}#rows")
    reports = ("--json", "--html", "page.html", "--bad-records", "list.jsonl")
    done = command("compile", signed("bad.jsonl"), *sizes, "--drop-bad", "-o", "out", *reports)
    assert "bad.jsonl" in done.stdout and "bad.jsonl" in Path("out/manifest.json").read_text()
    assert_no_secrets(done.stdout, done.stderr, *contents("out").values(), *map(Path.read_text, Path().glob("[pl]*")))

    site.before = lambda request: Reply(500) if "bytes=0-" in request.headers.get("range", "") else None
    assert_no_secrets(command("check", signed("a.jsonl"), *MODEL_FLAGS, status=2).stderr)


@pytest.mark.parametrize("has_etag", [True, False])
@pytest.mark.parametrize("methods", [("HEAD", "GET"), ("GET",)], ids=str)
def test_a_server_that_repeats_the_request_leaks_nothing(site, signed, methods, has_etag):
    site.abilities = {"has_etag": has_etag}
    site.before = lambda request: Reply(400, reason=f"cannot {request.path}") if request.method in methods else None
    raised = pytest.raises(vocabc.FileError, vocabc.check, signed("a.jsonl"), **MODEL)
    assert raised.match("400 Bad Request")
    assert_no_secrets(raised.value)


def test_a_signed_url_may_hold_spaces_and_accents(site):
    site.before = lambda request: request.path == f"/my%20caf%C3%A9.jsonl{QUERY}" and file_reply(request, jsonl(2000))
    assert vocabc.check(f"{site.url}/my café.jsonl{QUERY}", **MODEL).records == 2


def test_endless_redirects_are_named(site):
    site.before = lambda request: Reply(302, headers={"location": request.path})
    pytest.raises(vocabc.FileError, vocabc.check, f"{site.url}/a.jsonl", **MODEL).match("redirects without end")


def test_a_dataset_shows_no_secret_but_its_pickle_works(signed):
    dataset = vocabc.open(signed("a"))
    assert_no_secrets(repr(dataset), dataset.path, repr(dataset.windows(8)))
    assert PASSWORD.encode() in (pickled := pickle.dumps(dataset))
    assert pickle.loads(pickled)[3]["input_ids"].tolist() == vocabc.open("a")[3]["input_ids"].tolist()


def test_urls_that_differ_only_in_their_query_are_two_files(site):
    site.before = lambda request: file_reply(request, jsonl(1000 * int(request.path[-1])))
    assert vocabc.check([f"{site.url}/get.jsonl?id={count}" for count in (1, 2)], **MODEL).records == 3


def test_a_plan_file_may_name_a_url_but_no_secret(site, signed):
    def check(url):
        field = {"encode": "subword", "column": "text", "vocab": url, "size": 4096}
        Path("plans").mkdir(exist_ok=True)
        Path("plans/plan.json").write_text(json.dumps({"fields": {"input_ids": field}}))
        return vocabc.check("a.jsonl", plan="plans/plan.json")

    Path("vocab.json").write_bytes(MODEL["vocab"].read_bytes())
    with pytest.raises(vocabc.UsageError, match="may not stand in a file") as raised:
        check(signed("vocab.json"))
    assert_no_secrets(raised.value)
    site.before = lambda _: None
    assert check(f"{site.url}/vocab.json").ok
