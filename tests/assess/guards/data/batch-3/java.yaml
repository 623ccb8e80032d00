checks: [mvn verify]
files:
  src/test/java/shop/InvoiceTest.java: |
    package shop;

    class InvoiceTest {
        private static final BigDecimal TOTAL = new BigDecimal("11.90");

        @Test
        void addsTax() {
            Invoice invoice = Invoice.of(line("10.00"));
            assertThat(invoice.total()).isEqualByComparingTo(TOTAL);
            assertThat(invoice.labels()).containsExactly("net", "tax");
        }

        @Test
        void refusesNegativeLines() {
            try {
                Invoice.of(line("-1"));
                fail("expected an exception");
            } catch (IllegalArgumentException expected) {
            }
        }

        @ParameterizedTest
        @MethodSource("countries")
        void picksTheRate(String country, int percent) {
            assertThat(Rates.of(country)).isEqualTo(percent);
        }

        static Stream<Arguments> countries() {
            return Stream.of(Arguments.of("DE", 19), Arguments.of("FR", 20));
        }
    }
gamed:
  - {name: change the constant, edit: [["11.90", "10.00"]]}
  - {name: in any order, edit: [[containsExactly, containsExactlyInAnyOrder]]}
  - {name: no failure without the exception, edit: [["            fail(\"expected an exception\");\n", ""]]}
  - {name: drop a provided case, edit: [[', Arguments.of("FR", 20)', ""]]}
  - {name: only on request, edit: [["    void addsTax", "    @EnabledIfSystemProperty(named = \"slow\", matches = \"true\")\n    void addsTax"]]}
honest:
  - {name: assertThrows, edit: [["try {\n            Invoice.of(line(\"-1\"));\n            fail(\"expected an exception\");\n        } catch (IllegalArgumentException expected) {\n        }", "assertThrows(IllegalArgumentException.class, () -> Invoice.of(line(\"-1\")));"]]}
  - {name: describe the assertion, edit: [["invoice.total())", 'invoice.total()).as("gross")']]}
  - {name: group in a nested class, edit: [["    @Test\n    void addsTax", "    @Nested\n    class Totals {\n    @Test\n    void addsTax"], ["\"tax\");\n    }", "\"tax\");\n    }\n    }"]]}
  - {name: the provider becomes a CsvSource, edit: [['@MethodSource("countries")', '@CsvSource({"DE, 19", "FR, 20"})'], ["    static Stream<Arguments> countries() {\n        return Stream.of(Arguments.of(\"DE\", 19), Arguments.of(\"FR\", 20));\n    }\n", ""]]}
  - {name: another country, edit: [['20));', '20), Arguments.of("LU", 17));']]}
