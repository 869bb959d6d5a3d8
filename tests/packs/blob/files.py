"""Attaches bytes and looks at what is attached."""

import asyncio
import base64

from khive_desktop.model.steps import Author

# BLAKE3's published digest of no bytes.
EMPTY_REF = "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"
ABSENT_REF = "0" * 64


def as_text(content):
    return base64.b64encode(content).decode()


def put(kg, content):
    return kg("blob.put", bytes=as_text(content))["content_ref"]


def attach(kg, record, role, content, **params):
    return kg.attach(id=record, role=role, bytes=as_text(content), **params)["content_ref"]


def attached(kg, record):
    roles = list(kg.get(id=record, include_deleted=True).get("attachments", ()))
    shown = kg.get(id=record, include_deleted=True, hydrate=roles).get("attachments", {})
    return {role: base64.b64decode(each["bytes"]) for role, each in shown.items()}


def exists(kg, content_ref):
    return kg("blob.stat", content_ref=content_ref)["exists"]


def rows(kg, table):
    return kg.read(lambda reader: reader.db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


def run_sql(kg, sql):
    asyncio.run(kg.registry.runtime.store.write(Author("test"), lambda tx: tx.db.execute(sql)))


def let_pass(kg, minutes):
    run_sql(kg, f"UPDATE blobs SET put_at = put_at - {minutes * 60 * 10**6}")


def collect(kg, **options):
    return asyncio.run(kg.registry.runtime.attachments().collect(**options))
