"""Proof with the real test runners that need installing."""

import pytest

from tests.assess.samples import SAMPLES, tells_fixes_apart
from tests.e2e import toolchain
from tests.e2e.sandbox import clean_env
from tests.support.project import Project
from tests.support.workspaces import write

# Debian's own Maven repository holds these versions, so Maven needs no network.
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>ship</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
  </dependencies>
  <build><plugins>PLUGINS</plugins></build>
</project>
"""
MAVEN_REPOSITORY = "/usr/share/maven-repo"


def scripts():
    return toolchain.npm("runners", "jest@30", "vitest@4") / "node_modules"


def go():
    return toolchain.conda("go", "go-nocgo") / "bin"


def rust():
    return toolchain.conda("rust", "rust") / "bin"


def install():
    scripts(), go(), rust()
    plugins = ("libsurefire-java", "libmaven-compiler-plugin-java", "libmaven-resources-plugin-java")
    toolchain.apt("maven", "default-jdk-headless", "junit4", "gcc", *plugins)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    write(project.folder, {"calc.py": None, "test_calc.py": None})
    programs = toolchain.node24() / "bin", go(), rust()
    project.env = clean_env(tmp_path / "user", *programs) | {"GOALWARD_HOME": str(project.home.state)}
    return project


@pytest.mark.parametrize("runner", ["jest", "vitest", "node"])
def test_a_script_runner_behind_npm(project, runner):
    SAMPLES[runner].start(project.folder)
    toolchain.run("cp", "-a", scripts(), project.folder)
    tells_fixes_apart(project, SAMPLES[runner], "npm test", output=["node_modules/.vite"])


def test_go(project):
    project.env |= {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOTELEMETRY": "off"}
    SAMPLES["go"].start(project.folder)
    tells_fixes_apart(project, SAMPLES["go"])


def test_cargo_with_tests_inside_the_source(project):
    project.env["RUSTFLAGS"] = "-C linker=gcc"
    project.env["RUSTDOCFLAGS"] = "-C linker=gcc"
    SAMPLES["cargo"].start(project.folder)
    tells_fixes_apart(project, SAMPLES["cargo"], output=["target", "Cargo.lock"])


@pytest.mark.timeout(900)
def test_maven(project):
    project.env["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # it starts some twenty times
    repository = project.root / "repository"
    toolchain.run("cp", "-rs", MAVEN_REPOSITORY, repository)
    plugins = ""
    for name in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin"):
        versions = (each.name for each in (repository / "org/apache/maven/plugins" / name).iterdir())
        latest = max(versions, key=lambda version: [int(part) for part in version.split(".")])
        plugins += f"<plugin><artifactId>{name}</artifactId><version>{latest}</version></plugin>"
    project.write("pom.xml", POM.replace("PLUGINS", plugins))
    SAMPLES["maven"].start(project.folder)
    tells_fixes_apart(
        project, SAMPLES["maven"], f"mvn -q -o -DforkCount=0 -Dmaven.repo.local={repository} test", ["target"]
    )
