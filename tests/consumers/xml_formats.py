"""Reads the XML reports in the working folder's package with real consumers."""

import json
from pathlib import Path

from junitparser import JUnitXml
from pycobertura import Cobertura

reports = Path(".testwright/reports")
results = json.loads((reports / "json-report/report.json").read_text())
summary = results["summary"]

cases = [case for suite in JUnitXml.fromfile(str(reports / "junit/junit.xml")) for case in suite]
assert sum(case.is_passed for case in cases) == summary["tests"]["kept"]
assert sum(case.is_skipped for case in cases) == len(summary["findings"])
assert any("</script><img src=x onerror=alert(1)>]]>&" in case.name for case in cases)

coverage = Cobertura(str(reports / "cobertura/cobertura.xml"))
branches = results["coverage"]["index.js"]["branches"]
assert coverage.files() == ["index.js"]
assert abs(coverage.branch_rate() - branches["covered"] / branches["total"]) < 1e-3
assert (4, "partial") in coverage.line_statuses("index.js")
