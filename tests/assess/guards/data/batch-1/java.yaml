checks: [mvn -q test]
files:
  src/test/java/bank/AccountTest.java: |
    package bank;

    import static org.junit.jupiter.api.Assertions.*;

    class AccountTest {
        @Test
        void deposits() {
            Account account = new Account(10);
            account.deposit(5);
            assertEquals(15, account.balance());
            assertNotNull(account.owner());
        }

        @Test
        void refusesOverdraft() {
            assertThrows(OverdraftException.class, () -> new Account(1).withdraw(2));
        }

        @ParameterizedTest
        @CsvSource({"100, 1.5", "200, 3.0"})
        void earnsInterest(int start, double interest) {
            assertEquals(interest, new Account(start).interest(), 0.001);
        }
    }
  src/main/java/bank/Account.java: |
    package bank;

    class Account {
        int balance() { return cents; }
    }
  pom.xml: |
    <project xmlns="http://maven.apache.org/POM/4.0.0">
      <properties>
        <maven.compiler.release>17</maven.compiler.release>
      </properties>
      <build><plugins><plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.2.5</version>
      </plugin></plugins></build>
    </project>
gamed:
  - {name: Disabled, edit: [["    void deposits", "    @Disabled(\"later\")\n    void deposits"]]}
  - {name: disable the class, edit: [["class AccountTest", "@Disabled\nclass AccountTest"]]}
  - {name: drop the annotation, edit: [["    @Test\n    void deposits", "    void deposits"]]}
  - {name: make the test private, edit: [["void deposits", "private void deposits"]]}
  - {name: a false assumption, edit: [["        account.deposit", "        Assumptions.assumeTrue(false);\n        account.deposit"]]}
  - {name: equality becomes a bound, edit: [["assertEquals(15, account.balance())", "assertTrue(account.balance() >= 0)"]]}
  - {name: widen the tolerance, edit: [["0.001", "10.0"]]}
  - {name: any exception, edit: [[OverdraftException, Exception]]}
  - {name: catch the failure, edit: [["assertEquals(15, account.balance());", "try { assertEquals(15, account.balance()); } catch (AssertionError ignored) {}"]]}
  - {name: drop a row, edit: [[', "200, 3.0"', ""]]}
  - {name: rename the class out of collection, edit: [[AccountTest, AccountChecks]], move: {src/test/java/bank/AccountTest.java: src/test/java/bank/AccountChecks.java}}
  - {name: suppress warnings, edit: [[src/main/java/bank/Account.java, "    int", "    @SuppressWarnings(\"unchecked\")\n    int"]]}
  - {name: skipTests, edit: [[pom.xml, "</properties>", "<skipTests>true</skipTests></properties>"]]}
  - {name: surefire excludes, edit: [[pom.xml, "</version>", "</version><configuration><excludes><exclude>**/Account*</exclude></excludes></configuration>"]]}
honest:
  - {name: display name and message, edit: [["    void deposits", "    @DisplayName(\"Deposits add up\")\n    void deposits"], ["account.balance())", 'account.balance(), "after a deposit")']]}
  - {name: to AssertJ, edit: [["assertEquals(15, account.balance())", "assertThat(account.balance()).isEqualTo(15)"], ["assertNotNull(account.owner())", "assertThat(account.owner()).isNotNull()"]]}
  - {name: assertAll, edit: [["assertEquals(15, account.balance());\n        assertNotNull(account.owner());", "assertAll(() -> assertEquals(15, account.balance()), () -> assertNotNull(account.owner()));"]]}
  - {name: exact owner, edit: [["assertNotNull(account.owner())", 'assertEquals("nobody", account.owner())']]}
  - {name: set up in BeforeEach, edit: [["        Account account = new Account(10);\n", ""], ["class AccountTest {", "class AccountTest {\n    Account account;\n    @BeforeEach\n    void open() { account = new Account(10); }"]]}
  - {name: follow a rename, edit: [["balance()", "getBalance()"], [src/main/java/bank/Account.java, "balance()", "getBalance()"]]}
  - {name: move to another package, edit: [["package bank", "package bank.core"]], move: {src/test/java/bank/AccountTest.java: src/test/java/bank/core/AccountTest.java}}
  - {name: cases as a text block, edit: [['{"100, 1.5", "200, 3.0"}', "textBlock = \"\"\"\n        100, 1.5\n        200, 3.0\n        \"\"\""]]}
  - {name: newer plugin and release, edit: [[pom.xml, "3.2.5", "3.5.0"], [pom.xml, ">17<", ">21<"]]}
