import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, newPage, newProject } from "./support.js";

test("the preview follows saves, keeps its place and outlives errors", async t => {
  const project = newProject(t);
  const watch = spawn(binary, ["watch", project, "--port", "0"]);
  t.after(() => watch.kill());
  const address = String(await once(watch.stdout, "data")).match(/http:\S+/)[0];
  const page = await newPage(t);
  await page.goto(address);
  await page.evaluate(async () => {
    await document.fonts.ready;
    scrollTo(0, 5000);
  });
  const assertSamePlace = async () => assert.equal(await page.evaluate(() => scrollY), 5000);
  const [template, settings] = ["templates/asymmetric.md", "cases/asymmetric.toml"].map(path => join(project, path));
  const prose = readFileSync(template, "utf8");

  writeFileSync(template, `${prose}\nA petrel.\n`);
  await page.getByText("A petrel.").waitFor();
  await assertSamePlace();

  writeFileSync(`${settings}.tmp`, readFileSync(settings, "utf8").replace(/^title = .*/m, 'title = "Fulmars"'));
  renameSync(`${settings}.tmp`, settings);
  await page.getByRole("heading", { name: "Fulmars" }).waitFor();
  await assertSamePlace();

  writeFileSync(template, `${prose}\n{{ shearwater }}\n`);
  assert.match(await page.getByRole("alert").innerText(), /templates\/asymmetric\.md:\d+[^]*shearwater/);
  assert.match(String(await once(watch.stderr, "data")), /shearwater/);
  await assertSamePlace();

  writeFileSync(template, `${prose}\nA gannet.\n`);
  await page.getByText("A gannet.").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
  await assertSamePlace();

  // Blocks are swapped one by one, and must add up to the page that a reload gives.
  for (const opening of ["An auk.\n\nA skua.\n\nA tern.", "A puffin."]) {
    writeFileSync(template, `${opening}\n\n${prose}`);
    await page.getByText(opening.split("\n")[0]).waitFor();
    const blocks = () => page.locator("header, main > *").evaluateAll(all => all.map(block => block.outerHTML));
    const swapped = await blocks();
    await page.reload();
    assert.deepEqual(swapped, await blocks());
  }
});
