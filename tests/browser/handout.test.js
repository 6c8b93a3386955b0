import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, newPage, newProject } from "./support.js";

/** Runs in the page, and describes all that a reader would find wrong. */
async function faults() {
  await Promise.all([...document.fonts].map(font => font.load()));
  const all = selector => [...document.querySelectorAll(selector)];
  return [
    ...all("img").filter(image => !image.naturalWidth || !image.alt).map(image => `image: ${image.alt}`),
    ...all("a[href^='#']").filter(link => !document.getElementById(decodeURIComponent(link.hash.slice(1)))).map(String),
    ...all("merror").map(error => `formula: ${error.textContent}`),
    ...all("html").filter(root => root.scrollWidth > root.clientWidth).map(() => "the page scrolls sideways"),
  ];
}

test("a handout makes no request, and is whole on a desktop and a phone", async t => {
  const project = newProject(t);
  execFileSync(binary, ["handout", project]);
  const page = await newPage(t);
  const requests = [];
  page.on("request", request => request.url().startsWith("data:") || requests.push(request.url()));
  for (const edition of ["student", "solutions"]) {
    const address = pathToFileURL(join(project, "handouts", edition, "report.html")).href;
    await page.goto(address);
    for (const width of [1280, 360]) {
      await page.setViewportSize({ width, height: 800 });
      assert.deepEqual(await page.evaluate(faults), [], `${edition} at ${width} px`);
    }
    assert.deepEqual(requests.splice(0), [address]);
    assert.ok((await page.getByRole("figure").count()) > 0 && (await page.locator("math").count()) > 0);
    const exercises = await page.locator(".exercise").count();
    const expected = edition === "student" ? [exercises, 0] : [0, exercises];
    assert.ok(exercises >= 9);
    assert.deepEqual([await page.locator(".answer-space").count(), await page.locator(".worked").count()], expected);
  }
});
