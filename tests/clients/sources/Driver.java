import static outcrop.client.Filters.*;
import static outcrop.client.Values.place;

import io.grpc.StatusRuntimeException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import outcrop.client.*;
import outcrop.v1.*;

/** Carries out a command for each line of its input. tests/clients/drivers.py describes them. */
public class Driver {
  static final Map<String, Object> METADATA = Map.of(
      "basin", "Campos",
      "year", 2019,
      "depth", 2.5,
      "cored", true,
      "issued", LocalDate.of(2019, 3, 1),
      "logged", Instant.parse("2019-03-01T12:00:00Z"),
      "site", place(-22.5, -40.5));
  static final Condition[] FILTER = {
    is("basin", "Santos", "Campos"),
    between("year", 2010, 2019),
    between("depth", 2.5, null),
    near("site", place(-22.5, -40.5), 10),
    inBox("site", place(-23, -41), place(-22, -40)),
    not(is("cored", false)),
  };

  static Client client;

  static List<?> first(String count, Stream<?> items) {
    return (count.equals("0") ? items : items.limit(Integer.parseInt(count))).toList();
  }

  static String label(Hit hit) {
    return hit.getFigure().getCaptionLabel();
  }

  static void connect(List<String> words) {
    if (client != null) {
      client.close();
    }
    Client.Builder builder = Client.builder().collection(words.get(3)).attempts(Integer.parseInt(words.get(4)));
    if (!words.get(0).isEmpty()) {
      builder.address(words.get(0));
    }
    if (!words.get(1).isEmpty()) {
      builder.key(words.get(1));
    }
    if (!words.get(2).isEmpty()) {
      builder.ca(Path.of(words.get(2)));
    }
    client = builder.build();
  }

  static List<?> run(String command, List<String> words) throws IOException {
    String a = words.isEmpty() ? "" : words.get(0);
    String b = words.size() < 2 ? "" : words.get(1);
    List<String> rest = words.stream().skip(2).toList();
    List<Object> fields = new ArrayList<>();
    switch (command) {
      case "connect" -> connect(words);
      case "reader" -> client = client.asReader(words);
      case "deadline" -> client = client.withDeadlineAfter(Duration.ofMillis(Long.parseLong(a)));
      case "upload" -> fields.add(
          client.upload(a, Path.of(b), new Write().metadata(METADATA).source("report.pdf")).getRevision());
      case "upload-bytes" -> {
        Write write = new Write().readers(rest).labels(List.of("core")).bulk();
        fields.add(client.upload(a, Files.readAllBytes(Path.of(b)), write).getRevision());
      }
      case "wait" -> {
        Document document = client.await(a);
        String state = document.getState().name().replace("DOCUMENT_STATE_", "");
        String cause = document.getFailure().getCause().name().replace("FAILURE_CAUSE_", "");
        return List.of(state, document.getFigureCount(), document.getSha256(), cause);
      }
      case "get" -> fields.add(client.document(a).getRevision());
      case "update" -> {
        Write write = new Write().ifRevision(Long.parseLong(b)).metadata("basin", null).readers(rest);
        fields.add(client.update(a, write).getRevision());
      }
      case "delete" -> fields.add(client.delete(a));
      case "search" -> fields.addAll(first(a, client.search(b, FILTER).map(Driver::label)));
      case "search-image" -> fields.addAll(first(a, client.search(Images.of(Path.of(b))).map(Driver::label)));
      case "search-part" -> {
        var example = outcrop.v1.Example.newBuilder().setFigureId(a).setBox(Box.newBuilder().setX1(0.5f).setY1(1));
        client.search(SearchRequest.newBuilder().setExample(example).build()).map(Driver::label).forEach(fields::add);
      }
      case "classify" -> client
          .classify(Images.of(Path.of(a)), words.stream().skip(1).toArray(String[]::new))
          .forEach(prediction -> fields.add(prediction.getLabel()));
      case "documents" -> fields.addAll(first(a, client.documents().map(Document::getId)));
      case "figures" -> fields.addAll(first(a, client.figures(FILTER).map(Figure::getCaptionLabel)));
      case "changes" -> fields.addAll(first(a, client.changes(b).map(ListChangesResponse::getCursor)));
      case "follow" -> fields.addAll(first(a, client.follow(b).map(ListChangesResponse::getCursor)));
      case "train" -> {
        var request = TrainClassifierRequest.newBuilder().setName(a).build();
        fields.add(client.call(ClassificationServiceGrpc.getTrainClassifierMethod(), request).getJob().getId());
      }
      case "download" -> {
        try {
          DocumentServiceGrpc.newBlockingStub(client.channel())
              .downloadDocument(DownloadDocumentRequest.newBuilder().setId(a).build())
              .forEachRemaining(part -> fields.add(part.getChunk().size()));
        } catch (StatusRuntimeException thrown) {
          throw OutcropException.of(thrown);
        }
      }
      default -> throw new IllegalArgumentException("no command " + command);
    }
    return fields;
  }

  public static void main(String[] arguments) throws IOException {
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    for (String line; (line = lines.readLine()) != null; ) {
      List<String> words = List.of(line.split("\t", -1));
      List<String> reply = new ArrayList<>(List.of("ok"));
      try {
        run(words.get(0), words.subList(1, words.size())).forEach(field -> reply.add(field.toString()));
      } catch (OutcropException failure) {
        reply.clear();
        reply.addAll(List.of(failure.getClass().getSimpleName(), failure.cause().orElse(""), failure.getMessage()));
      } catch (UncheckedIOException failure) {
        reply.clear();
        reply.addAll(List.of("Other", "", failure.getMessage()));
      }
      out.println(String.join("\t", reply).replace('\n', ' '));
    }
  }
}
