// Waits for each new build and swaps it in, at the same scroll position.
(async () => {
  const pause = () => new Promise(resolve => setTimeout(resolve, 300));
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
      const script = page.querySelector("script[data-version]");
      seen = script.dataset.version;
      script.remove();
      if (!document.querySelector("main")) return location.reload();

      // An image has no height until it loads, which would shorten the page and lose the place.
      const body = document.adoptNode(page.body);
      const load = image => image.complete || new Promise(resolve => (image.onload = image.onerror = resolve));
      await Promise.all([...body.querySelectorAll("img")].map(load));
      const place = [scrollX, scrollY];
      document.title = page.title;
      document.querySelector("style[media=print]").replaceWith(...page.querySelectorAll("style[media=print]"));
      document.body.replaceWith(body);
      scrollTo(...place);
    } catch {
      // The server has stopped, and may be started again.
      await pause();
    }
  }
})();
