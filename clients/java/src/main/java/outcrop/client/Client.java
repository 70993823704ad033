package outcrop.client;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import outcrop.v1.*;

/**
 * One collection of an archive. Threads may share it. Calls block, and throw {@link OutcropException}. Lists are
 * streams, which fetch each further page when they reach it.
 */
public final class Client implements AutoCloseable {
  private static final int PAGE_SIZE = 1000;
  private static final float WAIT_SECONDS = 30;

  private final Connection connection;

  private Client(Connection connection) {
    this.connection = connection;
  }

  /** Starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Where to connect, and as whom. */
  public static final class Builder {
    private String address = variable("OUTCROP_SERVER", "127.0.0.1:7420");
    private String key = variable("OUTCROP_KEY", "");
    private String ca = variable("OUTCROP_TLS_CA", null);
    private String collection = "";
    private int attempts = 8;

    private Builder() {}

    /** HOST:PORT. Default: OUTCROP_SERVER, or else 127.0.0.1:7420. */
    public Builder address(String address) {
      this.address = address;
      return this;
    }

    /** An API key. Default: OUTCROP_KEY. */
    public Builder key(String key) {
      this.key = key;
      return this;
    }

    /** A PEM file of the authorities that sign the server's certificate. Default: OUTCROP_TLS_CA, or public ones. */
    public Builder ca(Path ca) {
      this.ca = ca.toString();
      return this;
    }

    /** Goes into each request that names none. Default: the one named "default". */
    public Builder collection(String collection) {
      this.collection = collection;
      return this;
    }

    /** How often a call is tried, where that is safe. Default: 8, which takes about 8 seconds. */
    public Builder attempts(int attempts) {
      this.attempts = attempts;
      return this;
    }

    /** Returns at once: the first call makes the connection. */
    public Client build() {
      String secret = key.strip();
      if (!secret.matches("[ -~]*")) {
        throw OutcropException.invalid("The key holds a character that no key has.");
      }
      Map<String, String> headers = secret.isEmpty() ? Map.of() : Map.of("authorization", "Bearer " + secret);
      var channel = Transport.open(address, ca == null ? null : Path.of(ca));
      return new Client(new Connection(channel, collection, attempts, headers, null));
    }

    private static String variable(String name, String otherwise) {
      String value = System.getenv(name);
      return value == null || value.isEmpty() ? otherwise : value;
    }
  }

  /** The same connection, seeing only what a person in these groups may. An empty list is a person in no group. */
  public Client asReader(Collection<String> groups) {
    return new Client(connection.asReader(groups));
  }

  /** The same connection, on which every call and every wait ends once this time, counted from now, has passed. */
  public Client withDeadlineAfter(Duration time) {
    return new Client(connection.withDeadlineAfter(time));
  }

  /** Makes any call with one request and one reply, again where that is safe. */
  public <Q, R> R call(MethodDescriptor<Q, R> method, Q request) {
    return connection.retrying(
        method, () -> ClientCalls.blockingUnaryCall(connection, method, CallOptions.DEFAULT, request));
  }

  /** For the generated stubs. Their calls carry the key, the groups and the collection, and are not repeated. */
  public Channel channel() {
    return connection;
  }

  /** Adds or replaces a document. It returns once the file is stored, and before its figures are found. */
  public Document upload(String id, Path path, Write write) {
    try {
      long size = sizeOf(path);
      try (FileChannel file = FileChannel.open(path)) {
        return upload(id, () -> fromStart(file), size, write);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Uploads a file that is in memory. */
  public Document upload(String id, byte[] file, Write write) {
    return upload(id, () -> new ByteArrayInputStream(file), file.length, write);
  }

  private Document upload(String id, Supplier<InputStream> content, long size, Write write) {
    UploadHeader header = write.header().setCollection(connection.collection).setId(id).setSizeBytes(size).build();
    return connection
        .retrying(DocumentServiceGrpc.getUploadDocumentMethod(), () -> Upload.send(connection, header, content.get()))
        .getDocument();
  }

  /** Returns the document once it is READY, or has FAILED with a failure. */
  public Document await(String id) {
    var request = BatchGetDocumentsRequest.newBuilder().addIds(id).setWaitSeconds(WAIT_SECONDS).build();
    while (true) {
      List<Document> found = call(DocumentServiceGrpc.getBatchGetDocumentsMethod(), request).getDocumentsList();
      if (found.isEmpty()) {
        throw OutcropException.of(Status.NOT_FOUND.withDescription("There is no document \"" + id + "\"."), null);
      }
      if (found.get(0).getState() != DocumentState.DOCUMENT_STATE_PENDING) {
        return found.get(0);
      }
    }
  }

  /** A document as it is now. */
  public Document document(String id) {
    var request = GetDocumentRequest.newBuilder().setId(id).build();
    return call(DocumentServiceGrpc.getGetDocumentMethod(), request).getDocument();
  }

  /** Changes metadata, readers or labels without an upload. */
  public Document update(String id, Write write) {
    UploadHeader.Builder given = write.header();
    var request =
        UpdateDocumentRequest.newBuilder().setId(id).setChanges(given.getChanges()).setOptions(given.getOptions());
    return call(DocumentServiceGrpc.getUpdateDocumentMethod(), request.build()).getDocument();
  }

  /** Returns whether there was such a document. */
  public boolean delete(String id) {
    return delete(id, new Write());
  }

  /** Deletes with a request id of your own, or only at a revision. */
  public boolean delete(String id, Write write) {
    var request = DeleteDocumentRequest.newBuilder().setId(id).setOptions(write.header().getOptions()).build();
    return call(DocumentServiceGrpc.getDeleteDocumentMethod(), request).getExisted();
  }

  /** All documents, by id. */
  public Stream<Document> documents() {
    var request = ListDocumentsRequest.newBuilder().setPageSize(PAGE_SIZE);
    return pages(
            token -> call(DocumentServiceGrpc.getListDocumentsMethod(), request.setPageToken(token).build()),
            ListDocumentsResponse::getNextPageToken)
        .flatMap(page -> page.getDocumentsList().stream());
  }

  /** The figures that meet all the conditions, by document and in reading order. */
  public Stream<Figure> figures(Condition... filter) {
    var request = ListFiguresRequest.newBuilder().addAllFilter(List.of(filter)).setPageSize(PAGE_SIZE);
    return pages(
            token -> call(FigureServiceGrpc.getListFiguresMethod(), request.setPageToken(token).build()),
            ListFiguresResponse::getNextPageToken)
        .flatMap(page -> page.getFiguresList().stream());
  }

  /** The best hit first, as far as the 1,000th: {@code limit} the stream. */
  public Stream<Hit> search(SearchRequest query) {
    Function<String, SearchRequest> at =
        token -> token.isEmpty() ? query : query.toBuilder().setPageToken(token).build();
    return pages(token -> call(SearchServiceGrpc.getSearchMethod(), at.apply(token)), SearchResponse::getNextPageToken)
        .flatMap(page -> page.getHitsList().stream());
  }

  /** Searches by words. */
  public Stream<Hit> search(String text, Condition... filter) {
    return search(SearchRequest.newBuilder().setText(text).addAllFilter(List.of(filter)).build());
  }

  /** Searches by an image. */
  public Stream<Hit> search(Image image, Condition... filter) {
    Example example = Example.newBuilder().setImage(image).build();
    return search(SearchRequest.newBuilder().setExample(example).addAllFilter(List.of(filter)).build());
  }

  /** The likeliest class first: among the labels in plain words, or with none, among the kinds. */
  public List<Prediction> classify(Image image, String... labels) {
    return classify(ClassifyRequest.newBuilder().setImage(image).addAllLabels(List.of(labels)).build());
  }

  /** Classifies with any options, such as a trained classifier. */
  public List<Prediction> classify(ClassifyRequest request) {
    return call(ClassificationServiceGrpc.getClassifyMethod(), request).getPredictionsList();
  }

  /**
   * The changes since a cursor, a batch at a time, until there is nothing new. Keep a batch's cursor once you have
   * dealt with it. The empty cursor is the beginning.
   */
  public Stream<ListChangesResponse> changes(String cursor) {
    return batches(cursor, 0).takeWhile(batch -> batch.getChangesCount() > 0);
  }

  /** Like {@link #changes}, but waits for more. */
  public Stream<ListChangesResponse> follow(String cursor) {
    return batches(cursor, WAIT_SECONDS).filter(batch -> batch.getChangesCount() > 0);
  }

  private Stream<ListChangesResponse> batches(String cursor, float waitSeconds) {
    var request = ListChangesRequest.newBuilder().setWaitSeconds(waitSeconds);
    return Stream.iterate(
            ListChangesResponse.newBuilder().setCursor(cursor).build(),
            last -> call(DocumentServiceGrpc.getListChangesMethod(), request.setCursor(last.getCursor()).build()))
        .skip(1);
  }

  /** Every page of a list, given how to fetch the page of a token, and where a page holds the next token. */
  public static <P> Stream<P> pages(Function<String, P> fetch, Function<P, String> nextToken) {
    return Stream.iterate(fetch.apply(""), Objects::nonNull, page -> {
      String token = nextToken.apply(page);
      return token.isEmpty() ? null : fetch.apply(token);
    });
  }

  /** Closes the connection and ends its calls, for the views made from this client too. */
  @Override
  public void close() {
    connection.channel.shutdownNow();
  }

  static long sizeOf(Path path) throws IOException {
    BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
    if (!found.isRegularFile()) {
      throw OutcropException.invalid(path + " is not a regular file.");
    }
    return found.size();
  }

  private static InputStream fromStart(FileChannel file) {
    try {
      return Channels.newInputStream(file.position(0));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
