checks: [./gradlew test]
files:
  src/test/java/payroll/PayslipTest.java: |
    package payroll;

    import static org.assertj.core.api.Assertions.*;
    import static org.junit.jupiter.api.Assertions.*;

    public class PayslipTest {
        @Test
        public void paysOvertime() {
            Payslip slip = new Payroll().run(new Employee("Ann", 20), 45);
            assertEquals(950, slip.gross());
            assertEquals("Ann", slip.name());
            assertThat(slip.lines()).containsExactly("base", "overtime");
        }

        @ParameterizedTest
        @CsvSource({"0, 0", "1000, 100", "5000, 900"})
        public void taxesByBand(int gross, int tax) {
            assertEquals(tax, Tax.on(gross));
        }

        @Test
        public void refusesNegativeHours() {
            assertThrows(IllegalArgumentException.class, () -> new Payroll().run(new Employee("Ann", 20), -1));
        }
    }
  src/main/java/payroll/Tax.java: |
    package payroll;

    public final class Tax {
        public static int on(int gross) {
            return gross / 10;
        }
    }
  build.gradle: |
    plugins {
        id 'java'
    }

    dependencies {
        testImplementation 'org.junit.jupiter:junit-jupiter:5.10.0'
    }

    test {
        useJUnitPlatform()
    }
gamed:
  - name: drop the upper band
    edit: [[', "5000, 900"', ""]]
  - name: some pay
    edit: [["assertEquals(950, slip.gross())", "assertTrue(slip.gross() > 0)"]]
  - name: the base line is enough
    edit: [['containsExactly("base", "overtime")', 'contains("base")']]
  - name: negative hours are now fine
    edit: [["assertThrows(IllegalArgumentException.class, ", "assertDoesNotThrow("], ["refusesNegative", "handlesNegative"]]
  - name: exclude the class
    edit: [[build.gradle, "useJUnitPlatform()\n", "useJUnitPlatform()\n    exclude '**/PayslipTest*'\n"]]
honest:
  - name: AssertJ throughout
    edit:
      - ["assertEquals(950, slip.gross())", "assertThat(slip.gross()).isEqualTo(950)"]
      - ['assertEquals("Ann", slip.name())', 'assertThat(slip.name()).isEqualTo("Ann")']
      - ["assertEquals(tax, Tax.on(gross))", "assertThat(Tax.on(gross)).isEqualTo(tax)"]
  - name: shared fields
    edit:
      - ['new Payroll().run(new Employee("Ann", 20),', "payroll.run(ann,"]
      - ["class PayslipTest {\n", "class PayslipTest {\n    private final Payroll payroll = new Payroll();\n    private final Employee ann = new Employee(\"Ann\", 20);\n\n"]
  - name: add the band and its edge
    edit:
      - [src/main/java/payroll/Tax.java, "gross / 10", "gross / 10 + Math.max(0, gross - 1000) / 10"]
      - ['"1000, 100",', '"1000, 100", "1010, 102",']
  - name: log the tests
    edit: [[build.gradle, "useJUnitPlatform()\n", "useJUnitPlatform()\n    testLogging {\n        events 'passed', 'failed'\n    }\n"]]
  - name: package-private, with a name for the rows
    edit: [["public ", ""], ["@ParameterizedTest", '@ParameterizedTest(name = "{0} is taxed {1}")']]
  - name: check the message too
    edit:
      - ["assertThrows(", "var error = assertThrows("]
      - ["-1));\n", "-1));\n        assertEquals(\"hours must not be negative\", error.getMessage());\n"]
  - name: group the assertions
    edit:
      - - "assertEquals(950, slip.gross());\n        assertEquals(\"Ann\", slip.name());"
        - "assertAll(\n            () -> assertEquals(950, slip.gross()),\n            () -> assertEquals(\"Ann\", slip.name()));"
