"""DescriptorService."""

from collections.abc import Iterator

from outcrop.errors import InvalidArgument, NotFound
from outcrop.fitted_features import picture_scale
from outcrop.fitted_spaces import is_fitted
from outcrop.gateway import paging
from outcrop.gateway.archive import Archive, find_figures, reader_groups
from outcrop.gateway.collections import named_space
from outcrop.gateway.fitting import Fitter
from outcrop.internal.v1.describing_pb2 import Picture, SegmentRequest
from outcrop.magnification import checked_scale
from outcrop.serving.server import Context, time_left
from outcrop.v1 import descriptors_pb2 as pb
from outcrop.v1.descriptors_pb2_grpc import DescriptorServiceServicer


class Descriptors(DescriptorServiceServicer):
    def __init__(self, archive: Archive, fitter: Fitter) -> None:
        self._archive = archive
        self._fitter = fitter

    def Segment(self, request: pb.SegmentRequest, context: Context) -> Iterator[pb.SegmentResponse]:
        picture = Picture(image=request.image)
        if request.HasField("figure_id"):
            uid = self._archive.collection(request.collection).uid
            with self._archive.view() as view:
                [stored] = find_figures(view, uid, [request.figure_id], reader_groups(context))
            picture = Picture(figure=stored.record, document=stored.document)
        request.ClearField("source")
        given = request.HasField("micrometres_per_pixel")
        request.micrometres_per_pixel = (
            checked_scale(request.micrometres_per_pixel) if given else picture_scale(picture)
        )
        forwarded = SegmentRequest(picture=picture, options=request)
        return (one.reply for one in self._archive.features.fitted.stub.Segment(forwarded, timeout=time_left(context)))

    def FitSpace(self, request: pb.FitSpaceRequest, context: Context) -> pb.FitSpaceResponse:
        if not is_fitted(request.space):
            raise InvalidArgument(f"Only grains, words and conv-words are fitted, and not {request.space[:80]!r}.")
        record = self._archive.collection(request.collection)
        space = named_space(record.collection, request.space)
        return pb.FitSpaceResponse(job=self._fitter.start(record, space, request.seed))

    def ListSpaceVersions(self, request: pb.ListSpaceVersionsRequest, context: Context) -> pb.ListSpaceVersionsResponse:
        versions = self._fitter.versions(self._archive.collection(request.collection))
        after = paging.position(request.page_token, 0)
        if reader_groups(context) is not None:  # these two tell of every document
            for version in versions:
                version.ClearField("figures")
                version.ClearField("notes")
        items = ((version.space.version, version) for version in versions if version.space.version > after)
        page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListSpaceVersionsResponse(versions=page, next_page_token=next_token)

    def ActivateSpaceVersion(
        self, request: pb.ActivateSpaceVersionRequest, context: Context
    ) -> pb.ActivateSpaceVersionResponse:
        record = self._archive.collection(request.collection)
        for version in self._fitter.versions(record):
            if version.space.version == request.version:
                self._fitter.activate(record, version.space)
                version.active = True
                return pb.ActivateSpaceVersionResponse(version=version)
        raise NotFound(f"There is no version {request.version} of a space. `outcrop versions` lists them.")
