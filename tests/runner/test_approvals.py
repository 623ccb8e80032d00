import sys

import pytest

from goalward.runner.approvals.commands import Allowances, missing_grants

CHECKS = ("pytest -q", "cd web && npm test", "go test ./...", "make lint", "./scripts/test.sh", "cargo test")

PASS = r"""
git status
git status --short --branch -uno
git --no-pager diff --stat HEAD~1 -- src
git -C sub log --oneline -5
git log -n 3 --format='%h %s' @{u}..HEAD
git show HEAD:src/a.py
git diff -U10 main...HEAD | head -100
git blame -L 1,20 src/a.py
git branch -avv
git branch --list 'fix/*'
git stash list
git grep -n '/api/'
git ls-files | wc -l
git rev-parse --show-toplevel
ls
ls tests
ls -la {root}/src 2>/dev/null || echo none
ls src/*.py
pwd && ls -R
cat src/a.py | head -n 20
cat "my notes.txt" my\ notes.txt
cat inner/a.py
tail -50 build.log
wc -l < src/a.py
grep -rn "def add" --include='*.py' .
grep -E "^/etc|b$" src/a.py
grep -R -A3 todo src
grep -c '$(rm x); `y` > z' src/a.py
rg -n --glob '!*.md' 'a|b' src
find . -name '*.py' -not -path './.venv/*' | sort | uniq -c
find src \( -name a -o -name b \) -print
sed -n '10,40p' src/a.py
sed -n '/^def /,/^$/p;5q' src/a.py
sed 's/[ab]/c/g' src/a.py
nl -ba src/a.py | sed -n 1,5p
jq -r .scripts.test web/package.json
diff -u src/a.py sub/b.py
test -f src/a.py && echo yes
which pytest; python3 --version
cd sub && cat ../src/a.py
cd {root} && git status
(cd sub && ls) && ls
pytest -q
pytest -q 2>&1 | tail
pytest tests/test_a.py::test_sum -xvs --tb=short
pytest -k "add and not slow" -p no:cacheprovider
pytest 'tests/test_a.py::test_path[../../..]'
python -m pytest tests -x; echo "exit: $?"
.venv/bin/python -B -m pytest --lf
cd sub && pytest
CI=1 PYTHONPATH=src timeout 60 pytest -q
cd web && npm test
cd web && npm run test -- -t adds
go test -run TestAdd -count=1 ./pkg/...
cargo test add -- --nocapture
make lint 2>&1 | tail -20
./scripts/test.sh -v tests/a
"""

ASK = r"""
rm -rf src
touch new.txt
git commit -m x
git push
git checkout -- .
git stash
git stash drop
git branch new
git branch -D main
git tag v1
git remote add x y
git reflog expire
git config core.pager x
git -c core.pager=x log
git -C .. status
git --git-dir=../other/.git log
git diff --output=x
git diff --out=x
git diff --ext-diff
git diff --no-index /dev/null ../outside/secret
git log -p --output x
git grep -Ovim x
ls ..
ls /
ls ~
ls src/../..
ls -d .*
ls */
cat ../outside/secret
cat {root}-other/file
cat ~/notes
cat out/secret
cat link.txt
cat *.txt
cat {src,..}/a
cat {a{b},out/secret}
cat -- ../outside/secret
cat < ../outside/secret
cat $HOME/notes
cat "$FILE"
cat $'\x2e\x2e/x'
cat .\./outside/secret
cat ".""."/outside/secret
cat src/a.py > copy.py
cat src/a.py >> copy.py
cat src/a.py 2> errors.txt
cat src/a.py &> all.txt
cat src/a.py >& all.txt
cat src/a.py >| copy.py
cat src/a.py | tee copy.py
cat src/a.py | sh
cat <(touch x)
cat 2>/dev/null ../outside/secret
echo $(touch x)
echo "`touch x`"
echo "${x:=y}"
echo $((1+1))
printf -v PATH x
tail -f build.log
grep -f ../outside/secret src/a.py
grep -e x ../outside/secret
grep -r x ..
grep -R x .
rg --pre ./x y
rg -L x
rg --files ..
find . -delete
find . -exec rm {} +
find . -fprint list.txt
find -- . -delete
find -L . -name secret
find .. -name x
sed -i s/a/b/ src/a.py
sed -ni p src/a.py
sed -n 'w copy.py' src/a.py
sed 's/a/b/w copy.py' src/a.py
sed 's/a/b/e' src/a.py
sed -e p -e '1e touch x' src/a.py
sed -f script.sed src/a.py
sort -o src/a.py src/a.py
sort --compress-program=x src/a.py
cd options && sort *
uniq src/a.py copy.py
tree -o list.txt
awk 'BEGIN { system("touch x") }'
jq env web/package.json
diff -r . sub
env
xargs rm
./ls
ls; rm x
ls && rm x
ls || rm x
ls | rm x
ls & rm x
ls &
(ls; rm x)
ls#; rm x
ls "unclosed
for f in *; do cat $f; done
ls() { rm x; }; ls
PATH=. ls
PATH=.; ls
LD_PRELOAD=./x.so ls
GIT_EXTERNAL_DIFF=./x git diff
timeout 5 rm x
sudo ls
bash -c ls
cd .. && ls
cd && ls
cd - && ls
cd out && ls
cd out/.. && ls
cd missing; cat ../outside/secret
cd missing || cat ../outside/secret
true || cd sub && cat ../outside/secret
cd sub | cat ../outside/secret
(cd sub && ls) && cat ../outside/secret
pytest > out.txt
pytest $(cat args)
pytest ../outside
pytest --basetemp=src
pytest --junitxml report.xml
pytest -p evil
pytest -c ../outside/pytest.ini
pytest --snapshot-update
pytest @arguments.txt
PYTEST_ADDOPTS=--basetemp=src pytest
PYTHONPATH=../outside pytest
../outside/pytest
uv run pytest
python -c 'import pytest'
python -m pip install pytest
python script.py
npm install
npm run deploy
npm test -- -u
npm test --prefix ../outside
npx jest
go test -exec ./x ./...
go run .
cargo test --config x
cargo publish
make
make lint deploy
cd sub && make lint
echo x | make lint
./scripts/deploy.sh
"""
ASK_TOO = [
    "",
    "ls\nrm x",
    "ls\n\\rm x",
    "ls\r\nrm x",
    "ls # note\nrm x",
    "cat .\\\n./outside/secret",
    "cat > a.py <<'END'\nx\nEND",
    "ls" + " a" * 20_000,
    "(" * 5000 + "rm x" + ")" * 5000,
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    base = tmp_path_factory.mktemp("approvals")
    root = base / "project"
    for name in ("../outside/secret", "src/a.py", "sub/b.py", "my notes.txt", "options/-ocopy.py"):
        (root / "src").mkdir(parents=True, exist_ok=True)
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("x")
    (root / "out").symlink_to(base / "outside")
    (root / "link.txt").symlink_to(base / "outside" / "secret")
    (root / "inner").symlink_to("src")
    return root


def passes(line, root, checks=CHECKS, **more):
    return missing_grants(line.replace("{root}", str(root)), Allowances(root, checks, **more)) == []


@pytest.mark.parametrize("line", [*PASS.strip().split("\n"), "# Look first\nls \\\n  -l &&\n  pwd\n"])
def test_reading_and_running_the_checks_tests_pass(root, line):
    assert passes(line, root)


@pytest.mark.parametrize("line", [*ASK.strip().split("\n"), *ASK_TOO], ids=lambda line: line[:60])
def test_anything_else_asks(root, line):
    assert not passes(line, root)


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("pytest -q 2>&1 | tail", True),
        ("cd sub && pytest", True),
        ('git add -A && git commit -m "fix(x): y (#3)"', True),
        ("git commit -m 'a; b\n\n$(c)'", True),
        ("CI=1 pytest --basetemp=/tmp/x", True),
        ("npm run 'build all' --watch", True),
        ("MODE=fast make", True),
        ("npm run other", False),
        ("gitk", False),
        ("git diff > x", False),
        ('git commit -m "$(cat x)"', False),
        ("git add -A && rm x", False),
        ("cd .. && pytest", False),
        ("GIT_SSH_COMMAND=./x git fetch", False),
    ],
)
def test_allowed_commands_pass_in_chains_and_pipes(root, line, allowed):
    entries = ("pytest", "git", 'npm run "build all"', "MODE=fast make", "")
    assert passes(line, root, (), allowed=entries) is allowed


@pytest.mark.parametrize(
    ("check", "line", "allowed"),
    [
        ("uv run pytest", "uv run pytest -x tests", True),
        ("uv run pytest", "uv run --with x pytest", False),
        ("/opt/py/bin/python -B -m unittest", "/opt/py/bin/python -m unittest -v test_a", True),
        ("/opt/py/bin/python -B -m unittest", "/opt/other/python -m unittest", False),
        ("DB=test pytest --junitxml=r.xml", "DB=test pytest -x --junitxml=r.xml", True),
        ("DB=test pytest", "DB=live pytest", False),
        ("ruff check .", "ruff check src --statistics", True),
        ("ruff check .", "ruff check --fix", False),
        ("./mvnw test", "./mvnw test -Dtest=CartTest", True),
        ("./mvnw test", "./mvnw test deploy", False),
        ("test $(ls | wc -l) -gt 3", "test $(ls | wc -l) -gt 3", True),
        ("cat setup.sh | sh", "echo 'rm x' | sh", False),
        ("rm -f out && make", "rm -f src", False),
        ("grep -q x a.txt", "pytest", False),
    ],
)
def test_a_check_lends_only_its_own_runner(root, check, line, allowed):
    assert passes(line, root, (check,)) is allowed


@pytest.mark.parametrize(
    ("line", "offer"),
    [
        ("mkdir -p build/a", ["mkdir"]),
        ("git add -A && git commit -m x && git status", ["git add", "git commit"]),
        ("npm run build 2>&1 | tail", ["npm run build"]),
        ("python -m pip install x", ["python -m pip install"]),
        ("python tools/gen.py --all", ["python tools/gen.py"]),
        ("uv run ruff format .", ["uv run ruff format"]),
        ("npx tsc -p .", ["npx tsc"]),
        ("python -c 'print(1)'", None),
        ("uv run python -c 'print(1)'", None),
        ("git -c a=b commit", None),
        ("sudo make install", None),
        ("ls | xargs rm", None),
        ("cat ../outside/secret", None),
        ("touch a > b", None),
    ],
)
def test_always_offers_the_program_or_subcommand(root, line, offer):
    assert missing_grants(line, Allowances(root)) == offer
    assert offer is None or passes(line, root, (), granted=offer)


@pytest.mark.parametrize(
    "line", ["rm -rf ~", "rm ../x", "rm -r .git", "cp --target-directory=/opt a", "cp -t/opt a"]
)
def test_a_grant_ends_at_the_edge_of_the_workspace(root, line):
    assert passes("rm a && cp b c", root, granted=("rm", "cp"))
    assert not passes(line, root, granted=("rm", "cp"))


def test_on_windows_quotes_are_not_trusted_to_hide_an_operator(root, monkeypatch):
    assert passes("echo 'a & b'", root)
    monkeypatch.setattr(sys, "platform", "win32")
    assert passes(r"pytest tests\test_a.py", root)
    assert not passes("echo 'a & b'", root)
    assert not passes(r"cat ..\outside\secret", root)
