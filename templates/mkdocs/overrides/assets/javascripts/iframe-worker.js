// A page opened from disk may not start a web worker, and the theme's search is one. This runs the worker's
// script in a hidden frame instead. The theme looks for "iframe-worker" in this file's name.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(url) {
      super();
      const frame = document.createElement("iframe");
      frame.hidden = true;
      document.body.append(frame);
      this.terminate = () => frame.remove();
      this.addEventListener("message", (event) => this.onmessage?.(event));
      this.scope = frame.contentWindow;
      this.scope.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
      const own = new URL(url, location.href);
      const load = (path) => new Promise((onload) => {
        const script = Object.assign(document.createElement("script"), { src: new URL(path, own), async: false, onload });
        frame.contentDocument.head.append(script);
      });
      this.scope.importScripts = (...paths) => Promise.all(paths.map(load)); // for other languages. The theme awaits it
      this.ready = load(own);
    }

    postMessage(data) {
      this.ready.then(() => this.scope.dispatchEvent(new MessageEvent("message", { data: structuredClone(data) })));
    }
  };
}
