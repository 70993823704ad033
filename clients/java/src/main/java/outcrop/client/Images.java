package outcrop.client;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import outcrop.v1.Image;

/** Pictures to search by, or to classify. */
public final class Images {
  private static final long MAX_BYTES = 250_000_000;

  private Images() {}

  /** Reads an image file. */
  public static Image of(Path path) {
    try {
      if (Client.sizeOf(path) > MAX_BYTES) {
        String message = "The image is over 250 MB. Upload it, and use its figure.";
        throw OutcropException.of(Status.INVALID_ARGUMENT.withDescription(message), "over_limit");
      }
      return of(Files.readAllBytes(path));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Takes an image file in memory. */
  public static Image of(byte[] file) {
    return Image.newBuilder().setFile(ByteString.copyFrom(file)).build();
  }
}
