"""What each public call needs of a key. A call that is not listed here is refused."""

from outcrop.v1.keys_pb2 import ROLE_ADMIN, ROLE_READ, ROLE_WRITE

_CALLS = {
    ROLE_READ: {
        "ClassificationService": "Classify GetClassifier ListClassifiers ListMistakes SuggestLabels",
        "CollectionService": "GetCollection ListCollections WatchCollection",
        "DescriptorService": "ListSpaceVersions Segment",
        "DocumentService": "BatchGetDocuments DownloadDocument GetDocument ListChanges ListDocuments",
        "ExtractionService": "EmbedImage EmbedTexts GetSpace",
        "FigureService": "BatchGetThumbnails CountFigures GetFigure GetFigureImage GetFigurePage ListDuplicates "
        "ListFields ListFigures",
        "IngestService": "ExtractFigures",
        "JobService": "ListJobs WatchJob",
        "KeyService": "GetOwnKey",
        "SearchService": "Search",
    },
    ROLE_WRITE: {
        "ClassificationService": "ActivateClassifier DeactivateClassifier DeleteClassifier TrainClassifier",
        "CollectionService": "CreateCollection",
        "DocumentService": "CancelDocuments DeleteDocument RetryDocuments UpdateDocument UploadDocument",
        "EvaluationService": "Evaluate",
        "FigureService": "SetLabels",
        "JobService": "CancelJob",
    },
    ROLE_ADMIN: {
        "CollectionService": "DeleteCollection UpdateCollection",
        "DescriptorService": "ActivateSpaceVersion FitSpace",
        "KeyService": "CreateKey ListKeys RevokeKey",
        "MaintenanceService": "Backup Check",
    },
}

ROLES = {
    f"outcrop.v1.{service}/{call}": role
    for role, services in _CALLS.items()
    for service, calls in services.items()
    for call in calls.split()
}
