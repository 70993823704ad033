package outcrop.client;

import com.google.protobuf.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import outcrop.v1.Location;
import outcrop.v1.Value;

/** The values that metadata can hold, and their form in the API. */
public final class Values {
  private Values() {}

  /** In degrees north and east. */
  public static Location place(double latitude, double longitude) {
    return Location.newBuilder().setLatitude(latitude).setLongitude(longitude).build();
  }

  /** Takes a String, Integer, Long, Double, Boolean, LocalDate, Instant or Location. Null gives an empty message. */
  public static Value of(Object plain) {
    Value.Builder value = Value.newBuilder();
    if (plain instanceof Value message) {
      return message;
    } else if (plain instanceof String text) {
      value.setText(text);
    } else if (plain instanceof Integer || plain instanceof Long) {
      value.setInteger(((Number) plain).longValue());
    } else if (plain instanceof Double number) {
      value.setNumber(number);
    } else if (plain instanceof Boolean flag) {
      value.setFlag(flag);
    } else if (plain instanceof LocalDate date) {
      value.setDate(date.toString());
    } else if (plain instanceof Instant time) {
      value.setTime(Timestamp.newBuilder().setSeconds(time.getEpochSecond()).setNanos(time.getNano()));
    } else if (plain instanceof Location place) {
      value.setLocation(place);
    } else if (plain != null) {
      throw OutcropException.invalid("A " + plain.getClass().getName() + " is no metadata value. "
          + "Use a String, Integer, Long, Double, Boolean, LocalDate, Instant or Location.");
    }
    return value.build();
  }
}
