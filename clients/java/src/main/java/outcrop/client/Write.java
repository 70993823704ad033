package outcrop.client;

import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import outcrop.v1.PageLabels;
import outcrop.v1.Readers;
import outcrop.v1.UploadHeader;

/** The options of an upload, an update or a delete. What is left out stays as it is. */
public final class Write {
  private final UploadHeader.Builder header = UploadHeader.newBuilder();

  /** Starts with no options. */
  public Write() {}

  /** Sets a field to what {@link Values#of} takes. Null removes it. */
  public Write metadata(String field, Object value) {
    header.getChangesBuilder().putMetadata(field, Values.of(value));
    return this;
  }

  /** Sets several fields. */
  public Write metadata(Map<String, ?> fields) {
    fields.forEach(this::metadata);
    return this;
  }

  /** The groups that may see the document. An empty list opens it to everyone. */
  public Write readers(Collection<String> groups) {
    header.getChangesBuilder().setReaders(Readers.newBuilder().addAllGroups(groups));
    return this;
  }

  /** For all of the document's figures. */
  public Write labels(Collection<String> labels) {
    header.getChangesBuilder().clearLabels().addLabels(PageLabels.newBuilder().addAllLabels(labels));
    return this;
  }

  /** For an upload: a path, file name or link to show people. Default: the id. */
  public Write source(String source) {
    header.setSource(source);
    return this;
  }

  /** Marks an upload as part of a large import, which single uploads overtake. */
  public Write bulk() {
    header.setBulk(true);
    return this;
  }

  /** A write that repeats one of the document's last 16 does nothing. Default: a new one, which its retries share. */
  public Write requestId(String id) {
    header.getOptionsBuilder().setRequestId(id);
    return this;
  }

  /** Throws {@link OutcropException.Superseded} unless the document is at this revision; 0 if it must not exist. */
  public Write ifRevision(long revision) {
    header.getOptionsBuilder().setIfRevision(revision);
    return this;
  }

  /** For one write, so that a Write can be used for several. */
  UploadHeader.Builder header() {
    UploadHeader.Builder copy = header.clone();
    if (copy.getOptions().getRequestId().isEmpty()) {
      copy.getOptionsBuilder().setRequestId(UUID.randomUUID().toString());
    }
    return copy;
  }
}
