package outcrop.client;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** From an address to a channel. */
final class Transport {
  private static final Pattern ADDRESS =
      Pattern.compile("(?:(https?)://)?(\\[[\\da-f:.]+\\]|[\\w.-]+)(?::(\\d{1,5}))?/?");
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|\\[::1\\]|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}");

  private Transport() {}

  /** Uses TLS unless the host is loopback and there is no {@code ca}. A scheme in the address decides otherwise. */
  static ManagedChannel open(String address, Path ca) {
    Matcher parts = ADDRESS.matcher(address.toLowerCase(Locale.ROOT));
    int port = parts.matches() ? port(parts.group(1), parts.group(3)) : -1;
    if (port < 0 || port > 65535) {
      throw OutcropException.invalid('"' + address + "\" is no address. Write HOST:PORT, such as 127.0.0.1:7420.");
    }
    String scheme = parts.group(1);
    String host = parts.group(2);
    boolean tls = scheme == null ? ca != null || !LOOPBACK.matcher(host).matches() : scheme.equals("https");
    return Grpc.newChannelBuilder(host + ":" + port, tls ? tls(ca) : InsecureChannelCredentials.create())
        .maxInboundMessageSize(256 << 20)
        .keepAliveTime(30, TimeUnit.SECONDS) // a machine that has vanished closes no connection
        .defaultLoadBalancingPolicy("round_robin")
        .disableServiceConfigLookUp()
        .build();
  }

  private static int port(String scheme, String given) {
    if (given != null) {
      return Integer.parseInt(given);
    }
    return scheme == null ? -1 : scheme.equals("https") ? 443 : 80;
  }

  private static ChannelCredentials tls(Path ca) {
    if (ca == null) {
      return TlsChannelCredentials.create();
    }
    try {
      byte[] pem = Files.readAllBytes(ca);
      CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem));
      return TlsChannelCredentials.newBuilder().trustManager(new ByteArrayInputStream(pem)).build();
    } catch (CertificateException failure) {
      throw OutcropException.invalid(ca + " holds no PEM certificate.");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
