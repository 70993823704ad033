from outcrop.v1 import resources_pb2 as _resources_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Collection(_message.Message):
    __slots__ = ("name", "spaces", "next_spaces", "taxonomy", "ocr", "active_classifiers")
    class ActiveClassifiersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    SPACES_FIELD_NUMBER: _ClassVar[int]
    NEXT_SPACES_FIELD_NUMBER: _ClassVar[int]
    TAXONOMY_FIELD_NUMBER: _ClassVar[int]
    OCR_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_CLASSIFIERS_FIELD_NUMBER: _ClassVar[int]
    name: str
    spaces: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Space]
    next_spaces: _containers.RepeatedCompositeFieldContainer[_resources_pb2.Space]
    taxonomy: str
    ocr: bool
    active_classifiers: _containers.ScalarMap[str, int]
    def __init__(self, name: _Optional[str] = ..., spaces: _Optional[_Iterable[_Union[_resources_pb2.Space, _Mapping]]] = ..., next_spaces: _Optional[_Iterable[_Union[_resources_pb2.Space, _Mapping]]] = ..., taxonomy: _Optional[str] = ..., ocr: _Optional[bool] = ..., active_classifiers: _Optional[_Mapping[str, int]] = ...) -> None: ...

class CollectionSettings(_message.Message):
    __slots__ = ("spaces", "taxonomy", "ocr")
    SPACES_FIELD_NUMBER: _ClassVar[int]
    TAXONOMY_FIELD_NUMBER: _ClassVar[int]
    OCR_FIELD_NUMBER: _ClassVar[int]
    spaces: _containers.RepeatedScalarFieldContainer[str]
    taxonomy: str
    ocr: bool
    def __init__(self, spaces: _Optional[_Iterable[str]] = ..., taxonomy: _Optional[str] = ..., ocr: _Optional[bool] = ...) -> None: ...

class CollectionCounts(_message.Message):
    __slots__ = ("documents", "figures", "pending_documents", "failed_documents", "outdated_documents")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    PENDING_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    FAILED_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    OUTDATED_DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    documents: int
    figures: int
    pending_documents: int
    failed_documents: int
    outdated_documents: int
    def __init__(self, documents: _Optional[int] = ..., figures: _Optional[int] = ..., pending_documents: _Optional[int] = ..., failed_documents: _Optional[int] = ..., outdated_documents: _Optional[int] = ...) -> None: ...

class CreateCollectionRequest(_message.Message):
    __slots__ = ("collection", "settings")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    collection: str
    settings: CollectionSettings
    def __init__(self, collection: _Optional[str] = ..., settings: _Optional[_Union[CollectionSettings, _Mapping]] = ...) -> None: ...

class CreateCollectionResponse(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    def __init__(self, collection: _Optional[_Union[Collection, _Mapping]] = ...) -> None: ...

class GetCollectionRequest(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    def __init__(self, collection: _Optional[str] = ...) -> None: ...

class GetCollectionResponse(_message.Message):
    __slots__ = ("collection", "counts")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    counts: CollectionCounts
    def __init__(self, collection: _Optional[_Union[Collection, _Mapping]] = ..., counts: _Optional[_Union[CollectionCounts, _Mapping]] = ...) -> None: ...

class WatchCollectionRequest(_message.Message):
    __slots__ = ("collection", "follow")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    collection: str
    follow: bool
    def __init__(self, collection: _Optional[str] = ..., follow: _Optional[bool] = ...) -> None: ...

class WatchCollectionResponse(_message.Message):
    __slots__ = ("collection", "counts")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    counts: CollectionCounts
    def __init__(self, collection: _Optional[_Union[Collection, _Mapping]] = ..., counts: _Optional[_Union[CollectionCounts, _Mapping]] = ...) -> None: ...

class ListCollectionsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListCollectionsResponse(_message.Message):
    __slots__ = ("collections", "next_page_token")
    COLLECTIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collections: _containers.RepeatedCompositeFieldContainer[Collection]
    next_page_token: str
    def __init__(self, collections: _Optional[_Iterable[_Union[Collection, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateCollectionRequest(_message.Message):
    __slots__ = ("collection", "settings")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    collection: str
    settings: CollectionSettings
    def __init__(self, collection: _Optional[str] = ..., settings: _Optional[_Union[CollectionSettings, _Mapping]] = ...) -> None: ...

class UpdateCollectionResponse(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: Collection
    def __init__(self, collection: _Optional[_Union[Collection, _Mapping]] = ...) -> None: ...

class DeleteCollectionRequest(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    def __init__(self, collection: _Optional[str] = ...) -> None: ...

class DeleteCollectionResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
