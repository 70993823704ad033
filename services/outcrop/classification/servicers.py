"""The gRPC face of training and evaluation. What they need is slow to import, so it waits for the first call."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from outcrop.classification.trained import Classifiers
from outcrop.features import Features
from outcrop.internal.v1 import training_pb2 as pb
from outcrop.internal.v1.training_pb2_grpc import TrainingServiceServicer
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment
from outcrop.serving.server import Context
from outcrop.serving.streaming import Checkpoint, streamed
from outcrop.v1.evaluation_pb2 import EvaluateRequest, EvaluateResponse
from outcrop.v1.evaluation_pb2_grpc import EvaluationServiceServicer


class Turns:
    """Each training keeps a core busy and may hold gigabytes, so the rest wait."""

    def __init__(self, count: int) -> None:
        self._free = threading.Semaphore(count)

    @contextlib.contextmanager
    def take(self, checkpoint: Checkpoint) -> Iterator[None]:
        while not self._free.acquire(timeout=0.5):
            checkpoint()
        try:
            yield
        finally:
            self._free.release()


class Training(TrainingServiceServicer):
    def __init__(self, environment: Environment, features: Features, classifiers: Classifiers, turns: Turns) -> None:
        self._environment = environment
        self._features = features
        self._classifiers = classifiers
        self._turns = turns

    def CheckTraining(self, request: pb.CheckTrainingRequest, context: Context) -> pb.CheckTrainingResponse:
        from outcrop.classification.training_job import check_training

        check_training(request.settings, request.examples)
        return pb.CheckTrainingResponse()

    def Train(self, request: pb.TrainRequest, context: Context) -> Iterator[pb.TrainResponse]:
        from outcrop.classification.training_job import train_version

        def work(send: Callable[[pb.TrainResponse], None], checkpoint: Checkpoint) -> None:
            def report(progress: float, step: str) -> None:
                send(pb.TrainResponse(progress=progress, step=step))

            report(0, "Waiting for other training")
            with self._turns.take(checkpoint):
                train_version(request, self._environment.blobs, self._features, report, checkpoint)

        return streamed(work, context, self._environment.stopping)

    def Suggest(self, request: pb.SuggestRequest, context: Context) -> pb.SuggestResponse:
        from outcrop.classification.learning.suggestions import to_label_next
        from outcrop.classification.training_job import read_vectors, suggestion_message

        trained = self._classifiers.load(request.collection_uid, request.name, request.version)
        stored, features = read_vectors(self._environment.blobs, request.candidates, trained.spaces)
        found = to_label_next(trained.model, features, request.limit) if stored else []
        return pb.SuggestResponse(suggestions=[suggestion_message(one, stored[one.row]) for one in found])


class Evaluating(EvaluationServiceServicer):
    def __init__(self, environment: Environment, features: Features, turns: Turns) -> None:
        self._environment = environment
        self._features = features
        self._turns = turns
        self._sandbox = environment.cleanup.enter_context(Sandbox(environment.threads, nice=5))

    def Evaluate(self, requests: Iterator[EvaluateRequest], context: Context) -> Iterator[EvaluateResponse]:
        from outcrop.classification.evaluation_run import Run
        from outcrop.classification.received import Received

        def work(send: Callable[[EvaluateResponse], None], checkpoint: Checkpoint) -> None:
            with (
                contextlib.closing(Received(self._environment, self._sandbox)) as images,
                contextlib.closing(Run(requests, images, self._features, send, checkpoint)) as run,
            ):
                run.embed()
                with self._turns.take(checkpoint):
                    run.score()

        return streamed(work, context, self._environment.stopping)
