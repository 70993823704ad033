package outcrop.client;

import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import outcrop.v1.DocumentServiceGrpc;
import outcrop.v1.UploadDocumentRequest;
import outcrop.v1.UploadDocumentResponse;
import outcrop.v1.UploadHeader;

/** One attempt at an upload. It reads a chunk only when the channel has room, so a file is never in memory whole. */
final class Upload implements ClientResponseObserver<UploadDocumentRequest, UploadDocumentResponse> {
  private static final int CHUNK_BYTES = 1 << 20;

  private ClientCallStreamObserver<UploadDocumentRequest> requests;
  private UploadDocumentResponse reply;
  private Throwable failure;
  private boolean ended;

  private Upload() {}

  static UploadDocumentResponse send(Channel channel, UploadHeader header, InputStream content) {
    Upload upload = new Upload();
    DocumentServiceGrpc.newStub(channel).uploadDocument(upload);
    try {
      return upload.run(header, content);
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    } catch (InterruptedException interruption) {
      throw OutcropException.interrupted(interruption);
    } finally {
      // After a failed read, the call must not be completed: that would tell the server that it has all.
      upload.requests.cancel("The upload has ended.", null);
    }
  }

  private UploadDocumentResponse run(UploadHeader header, InputStream content)
      throws IOException, InterruptedException {
    requests.onNext(UploadDocumentRequest.newBuilder().setHeader(header).build());
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int count; awaitRoom() && (count = content.readNBytes(chunk, 0, CHUNK_BYTES)) > 0; ) {
      requests.onNext(UploadDocumentRequest.newBuilder().setChunk(ByteString.copyFrom(chunk, 0, count)).build());
    }
    requests.onCompleted();
    return awaitReply();
  }

  /** False if the server has answered already. */
  private synchronized boolean awaitRoom() throws InterruptedException {
    while (!ended && !requests.isReady()) {
      wait();
    }
    return !ended;
  }

  private synchronized UploadDocumentResponse awaitReply() throws InterruptedException {
    while (!ended) {
      wait();
    }
    if (failure != null) {
      throw Status.fromThrowable(failure).asRuntimeException(Status.trailersFromThrowable(failure));
    }
    return reply;
  }

  private synchronized void wake() {
    notifyAll();
  }

  @Override
  public void beforeStart(ClientCallStreamObserver<UploadDocumentRequest> stream) {
    requests = stream;
    stream.setOnReadyHandler(this::wake);
  }

  @Override
  public synchronized void onNext(UploadDocumentResponse response) {
    reply = response;
  }

  @Override
  public synchronized void onError(Throwable thrown) {
    failure = thrown;
    onCompleted();
  }

  @Override
  public synchronized void onCompleted() {
    ended = true;
    notifyAll();
  }
}
