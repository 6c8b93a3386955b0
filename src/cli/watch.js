// Waits for each new build and swaps it in, at the same scroll position.
(async () => {
  const pause = () => new Promise(resolve => setTimeout(resolve, 300));
  const loaded = image => image.complete || new Promise(resolve => (image.onload = image.onerror = resolve));

  // The blocks that differ, as [old, fresh, the block before which to insert]. Laying out the rest again takes too long.
  const differences = (...pages) => {
    const [old, fresh] = pages.map(page => [...page.querySelectorAll("main > *")]);
    let next = null;
    while (old.length && old.at(-1).isEqualNode(fresh.at(-1))) {
      next = old.pop();
      fresh.pop();
    }
    const pairs = Array.from({ length: Math.max(old.length, fresh.length) }, (_, index) => [old[index], fresh[index], next]);
    return pairs.filter(([old, fresh]) => !old?.isEqualNode(fresh));
  };

  let seen = document.currentScript.dataset.version;
  for (;;) {
    // A browser allows few connections to one server, so hidden tabs hold none.
    if (document.hidden) {
      await pause();
      continue;
    }
    try {
      const response = await fetch(`${location.pathname}?seen=${seen}`);
      if (response.status === 204) continue;
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      seen = page.querySelector("script[data-version]").dataset.version;
      const main = document.querySelector("main");
      if (!main || !page.querySelector("main")) return location.reload();

      const changes = differences(document, page);
      // An image has no height until it loads, which would shorten the page and lose the place.
      const images = changes.flatMap(([, fresh]) => (fresh ? [...document.adoptNode(fresh).querySelectorAll("img")] : []));
      await Promise.all(images.map(loaded));
      const place = [scrollX, scrollY];
      for (const [old, fresh, next] of changes) {
        if (fresh) main.insertBefore(fresh, old ?? next);
        old?.remove();
      }
      for (const part of ["title", "style[media=print]", "header"]) {
        document.querySelector(part).replaceWith(page.querySelector(part));
      }
      document.querySelector("[role=alert]")?.remove();
      document.body.append(...page.querySelectorAll("[role=alert]"));
      scrollTo(...place);
    } catch {
      // The server has stopped, and may be started again.
      await pause();
    }
  }
})();
