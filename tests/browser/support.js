// What the browser tests share. MHREPORT and CHROMIUM name the programs, if they are not the usual ones.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const binary = process.env.MHREPORT ?? fileURLToPath(new URL("../../target/debug/mhreport", import.meta.url));

/** A project with the three chapters, which is deleted after the test. */
export function newProject(test) {
  const project = mkdtempSync(join(tmpdir(), "mhreport-"));
  test.after(() => rmSync(project, { recursive: true }));
  execFileSync(binary, ["init", project]);
  return project;
}

/** A tab in a browser that is closed after the test. */
export async function newPage(test) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  test.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  return page;
}
