"""A store of format 1 in a bucket, which several services open at once after an upgrade."""

import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor

import boto3
import yaml
from scenario import Scenario

from dagster_bancada.storage.ledger import FORMAT_MARK

from .image import REPOSITORY


def contents(prefix):
    bucket = boto3.resource("s3").Bucket("results")
    return {each.key: each.e_tag for each in bucket.objects.filter(Prefix=prefix)}


def test_it_migrates_verifies_pages_nobody_and_takes_the_next_month(s3, tmp_path, bancada):
    shutil.copytree(REPOSITORY / "tests/fixtures/format-1-false-recovery", tmp_path / "model")
    folder, prefix, client = tmp_path / "model", uuid.uuid4().hex, boto3.client("s3")
    for file in filter(lambda each: each.is_file(), (folder / "store").rglob("*")):
        key = f"{prefix}/{file.relative_to(folder / 'store').as_posix()}"
        client.put_object(Bucket="results", Key=key, Body=file.read_bytes())
    written = yaml.safe_load((folder / "model.yaml").read_text())
    on_disk = Scenario(folder, **{"window_months": 6, "mode": "standard"} | written)
    stored = Scenario(tmp_path, **on_disk.written)
    stored.change(data=str(folder / written["data"]), storage=f"s3://results/{prefix}")
    before = contents(prefix)

    with ThreadPoolExecutor(3) as services:
        assert list(services.map(lambda _: stored.deliver(), range(3))) == [[]] * 3
    after = contents(prefix)
    assert f"{prefix}/fraud/{FORMAT_MARK}" in after.keys() - before.keys()
    assert before.items() <= after.items()
    assert stored.timeline.standings == on_disk.timeline.standings
    assert stored.timeline.judgements == on_disk.timeline.judgements
    verified = bancada("verify", stored.config)
    assert (verified.code, verified.out.count(": matches")) == (0, 8)
    stored.judge(9)
    assert stored.deliver() == ["2025-09.degradation.1.critical"]
