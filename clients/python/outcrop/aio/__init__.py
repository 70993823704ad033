"""Outcrop's client for asyncio. It returns the values of `outcrop.client`. clients/python/README.md is its manual."""

from outcrop.aio.base import AsyncConnection, awaited, listed, streamed
from outcrop.client import Client

__all__ = ["AsyncClient"]


class AsyncClient(AsyncConnection):
    """`Client`, with calls to await and iterators for `async for`. Cancelling a task cancels its call."""

    add = awaited(Client.add)
    wait = awaited(Client.wait)
    find_documents = awaited(Client.find_documents)
    document = awaited(Client.document)
    documents = listed(Client.documents)
    update = awaited(Client.update)
    delete = awaited(Client.delete)
    retry = awaited(Client.retry)
    cancel = awaited(Client.cancel)
    changes = listed(Client.changes)
    download = streamed(Client.download)
    extract = streamed(Client.extract)

    figure = awaited(Client.figure)
    figures = listed(Client.figures)
    image = awaited(Client.image)
    page_image = awaited(Client.page_image)
    fields = awaited(Client.fields)
    set_labels = awaited(Client.set_labels)
    count = listed(Client.count)
    duplicates = streamed(Client.duplicates)
    export = awaited(Client.export)

    search = awaited(Client.search)

    embed = awaited(Client.embed)
    embed_all = streamed(Client.embed_all)
    embed_texts = awaited(Client.embed_texts)

    classify = awaited(Client.classify)
    train = awaited(Client.train)
    classifier = awaited(Client.classifier)
    classifiers = listed(Client.classifiers)
    activate_classifier = awaited(Client.activate_classifier)
    restore_classifier = awaited(Client.restore_classifier)
    deactivate_classifier = awaited(Client.deactivate_classifier)
    delete_classifier = awaited(Client.delete_classifier)
    suggest = awaited(Client.suggest)

    evaluate = awaited(Client.evaluate)

    segment = awaited(Client.segment)
    fit_space = awaited(Client.fit_space)
    space_versions = listed(Client.space_versions)
    activate_space_version = awaited(Client.activate_space_version)

    jobs = listed(Client.jobs)
    watch_job = streamed(Client.watch_job)
    cancel_job = awaited(Client.cancel_job)
    wait_for_job = awaited(Client.wait_for_job)

    create_collection = awaited(Client.create_collection)
    reindex = awaited(Client.reindex)
    status = awaited(Client.status)
    settle = awaited(Client.settle)
    watch = streamed(Client.watch)
    collections = listed(Client.collections)
    delete_collection = awaited(Client.delete_collection)

    create_key = awaited(Client.create_key)
    keys = listed(Client.keys)
    revoke_key = awaited(Client.revoke_key)
    own_key = awaited(Client.own_key)

    backup = awaited(Client.backup)
    check = awaited(Client.check)
