"""The storage root's promises, on an S3 API."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from botocore.exceptions import ClientError
from s3fs import S3FileSystem
from s3fs.errors import translate_boto_error

from dagster_bancada.errors import StorageError
from dagster_bancada.storage.files import Files


@pytest.fixture
def root(s3):
    return f"s3://results/{uuid.uuid4().hex}"


def refuse(monkeypatch, operation, codes):
    """The next calls of an operation fail with these codes, which moto never sends."""
    call, codes = S3FileSystem._call_s3, list(codes)

    async def refusing(self, method, *arguments, **options):
        if method == operation and codes:
            raise translate_boto_error(ClientError({"Error": {"Code": codes.pop(0)}}, method))
        return await call(self, method, *arguments, **options)

    monkeypatch.setattr(S3FileSystem, "_call_s3", refusing)


def test_of_many_writers_at_once_exactly_one_creates(root):
    writers = 8
    together = threading.Barrier(writers)

    def create(name, writer):
        files = Files(root)
        together.wait(60)
        return files.create(name, b"%d" % writer)

    with ThreadPoolExecutor(writers) as pool:
        for name in map(str, range(10)):
            won = list(pool.map(create, [name] * writers, range(writers)))
            assert sum(won) == 1
            assert Files(root).read(name) == b"%d" % won.index(True)


def test_a_refusal_that_names_no_condition_means_taken(root, monkeypatch):
    refuse(monkeypatch, "put_object", ["PreconditionFailed"])
    assert Files(root).create("name", b"") is False


def test_a_conflict_with_a_write_under_way_is_tried_again(root, monkeypatch):
    refuse(monkeypatch, "put_object", ["ConditionalRequestConflict"] * 2)
    assert Files(root).create("name", b"ours") is True
    assert Files(root).read("name") == b"ours"


def test_a_denied_write_is_not_taken_for_a_taken_name(root, monkeypatch):
    refuse(monkeypatch, "put_object", ["AccessDenied"])
    with pytest.raises(StorageError, match="cannot be written to"):
        Files(root).create("name", b"")


def test_a_read_is_whole_while_another_process_replaces_the_file(root):
    files, contents = Files(root), (b"short", b"long" * 500)
    files.write("name", contents[0])
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [files.write("name", contents[n % 2]) for n in range(60)])
        read = {files.read("name") for _ in range(60)}
    assert writing.result()
    assert read <= set(contents)


def test_what_another_process_writes_is_seen_at_once(root):
    files = Files(root, "model")
    assert (files.names("a"), files.exists("a/b"), files.read("a/b")) == ([], False, None)
    key = f"{root.removeprefix('s3://results/')}/model/a/b"
    boto3.client("s3").put_object(Bucket="results", Key=key, Body=b"new")
    assert (files.names("a"), files.exists("a/b"), files.read("a/b")) == (["b"], True, b"new")


def test_a_folder_is_not_a_prefix_of_its_neighbours(root):
    files = Files(root)
    for name in ("rows/1/a", "rows/1/b/c", "rows/10/a", "claim.1", "claim.10"):
        files.write(name, b"")
    assert files.names("rows/1") == ["a", "b/c"]
    for name in ("rows/1", "claim.1", "never-written"):
        files.remove(name)
    assert files.names("") == ["claim.10", "rows/10/a"]


def test_a_denied_removal_is_an_error(root, monkeypatch):
    files = Files(root)
    files.write("rows/1/a", b"")
    refuse(monkeypatch, "delete_object", ["AccessDenied"])
    with pytest.raises(PermissionError):
        files.remove("rows/1")


def test_a_page_is_stored_as_a_page(root):
    Files(root).write("index.html", b"<p>")
    key = f"{root.removeprefix('s3://results/')}/index.html"
    assert boto3.client("s3").head_object(Bucket="results", Key=key)["ContentType"] == "text/html"


def test_a_missing_bucket_is_named(s3):
    with pytest.raises(StorageError, match=r"s3://no-such-bucket.*bucket does not exist"):
        Files("s3://no-such-bucket/results").create("name", b"")
