package outcrop.client;

import com.google.protobuf.DescriptorProtos.MethodOptions.IdempotencyLevel;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Deadline;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A channel whose calls carry the key, the reader's groups, the collection and the deadline. */
final class Connection extends Channel {
  final ManagedChannel channel;
  final String collection;
  private final int attempts;
  private final Map<String, String> headers;
  private final Deadline deadline;

  Connection(ManagedChannel channel, String collection, int attempts, Map<String, String> headers, Deadline deadline) {
    this.channel = channel;
    this.collection = collection;
    this.attempts = attempts;
    this.headers = headers;
    this.deadline = deadline;
  }

  Connection asReader(Collection<String> groups) {
    String names = groups.stream()
        .map(group -> URLEncoder.encode(group, StandardCharsets.UTF_8).replace("+", "%20"))
        .collect(Collectors.joining(","));
    Map<String, String> stated = new HashMap<>(headers);
    stated.put("outcrop-reader-groups", names.isEmpty() ? "," : names);
    return new Connection(channel, collection, attempts, stated, deadline);
  }

  Connection withDeadlineAfter(Duration time) {
    Deadline end = Deadline.after(time.toMillis(), TimeUnit.MILLISECONDS);
    return new Connection(channel, collection, attempts, headers, end);
  }

  @Override
  public String authority() {
    return channel.authority();
  }

  @Override
  public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
    CallOptions timed = options.getDeadline() == null ? options.withDeadline(deadline) : options;
    return new SimpleForwardingClientCall<>(channel.newCall(method, timed)) {
      @Override
      public void start(Listener<R> listener, Metadata sent) {
        headers.forEach((name, value) -> sent.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value));
        super.start(listener, sent);
      }

      @Override
      public void sendMessage(Q request) {
        super.sendMessage(withCollection(request));
      }
    };
  }

  @SuppressWarnings("unchecked")
  private <Q> Q withCollection(Q request) {
    if (request instanceof Message message) {
      FieldDescriptor field = message.getDescriptorForType().findFieldByName("collection");
      if (field != null && !message.hasField(field)) {
        return (Q) message.toBuilder().setField(field, collection).build();
      }
    }
    return request;
  }

  /** Makes a call of the method, again where that is safe. */
  <R> R retrying(MethodDescriptor<?, R> method, Supplier<R> call) {
    long longestMillis = 100;
    for (int attempt = 1; ; attempt++) {
      try {
        return call.get();
      } catch (StatusRuntimeException thrown) {
        OutcropException failure = OutcropException.of(thrown);
        if (attempt >= attempts || !repeatable(method, failure)) {
          throw failure;
        }
      }
      pause(ThreadLocalRandom.current().nextLong(longestMillis / 2, longestMillis));
      longestMillis = Math.min(2 * longestMillis, 5000);
    }
  }

  private void pause(long millis) {
    // A server that restarts is found by the next attempt, not after gRPC's back-off of up to two minutes.
    channel.resetConnectBackoff();
    long left = deadline == null ? millis : Math.max(0, deadline.timeRemaining(TimeUnit.MILLISECONDS) + 1);
    try {
      Thread.sleep(Math.min(millis, left));
    } catch (InterruptedException interruption) {
      throw OutcropException.interrupted(interruption);
    }
  }

  private static boolean repeatable(MethodDescriptor<?, ?> method, OutcropException failure) {
    if (failure.code() == Status.Code.UNAVAILABLE) {
      return method.getSchemaDescriptor() instanceof ProtoMethodDescriptorSupplier schema
          && schema.getMethodDescriptor().getOptions().getIdempotencyLevel() != IdempotencyLevel.IDEMPOTENCY_UNKNOWN;
    }
    return failure.code() == Status.Code.RESOURCE_EXHAUSTED && failure.cause().orElse("").equals("overloaded");
  }
}
