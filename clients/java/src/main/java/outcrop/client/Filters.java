package outcrop.client;

import java.util.Arrays;
import outcrop.v1.AnyOf;
import outcrop.v1.Condition;
import outcrop.v1.Location;
import outcrop.v1.MapBox;
import outcrop.v1.Radius;
import outcrop.v1.Range;

/** The conditions of a filter. Values are what {@link Values#of} takes. */
public final class Filters {
  private Filters() {}

  /** The field equals one of the values. */
  public static Condition is(String field, Object... values) {
    return on(field).setAnyOf(AnyOf.newBuilder().addAllValues(Arrays.stream(values).map(Values::of).toList())).build();
  }

  /** The number, date or time lies in a range that includes its ends. Null leaves an end open. */
  public static Condition between(String field, Object min, Object max) {
    return on(field).setRange(Range.newBuilder().setMin(Values.of(min)).setMax(Values.of(max))).build();
  }

  /** The place lies in a circle. */
  public static Condition near(String field, Location centre, double kilometres) {
    return on(field).setRadius(Radius.newBuilder().setCentre(centre).setKilometres(kilometres)).build();
  }

  /** The place lies in a box. */
  public static Condition inBox(String field, Location southWest, Location northEast) {
    return on(field).setMapBox(MapBox.newBuilder().setSouthWest(southWest).setNorthEast(northEast)).build();
  }

  /** Keeps what fails the condition, documents without the field included. */
  public static Condition not(Condition condition) {
    return condition.toBuilder().setNegate(!condition.getNegate()).build();
  }

  private static Condition.Builder on(String field) {
    return Condition.newBuilder().setField(field);
  }
}
