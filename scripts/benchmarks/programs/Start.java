import java.lang.management.ManagementFactory;
import org.tensorflow.op.Ops;

/** Runs one op, and prints the JVM's milliseconds so far, by the clock and of the processor. */
public final class Start {
  public static void main(String[] args) {
    Ops tf = Ops.create();
    int sum = tf.math.add(tf.constant(1), tf.constant(2)).asTensor().getInt();
    long processor =
        ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getProcessCpuTime();
    long clock = ManagementFactory.getRuntimeMXBean().getUptime();
    System.out.println("started " + sum + " " + clock + " " + processor / 1_000_000);
  }
}
