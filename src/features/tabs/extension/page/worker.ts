let worker: Worker | undefined;

/** A worker of this page's origin, for a script that may send but not touch the page. Resolves to its address. */
export function startWorker(): Promise<string> {
  // Its own address is a blob's, against which `/path` would not resolve.
  const source = `{
    const send = fetch;
    self.fetch = (to, options) => send(to instanceof Request ? to : new URL(to, ${JSON.stringify(document.baseURI)}), options);
    postMessage('');
  }`;
  const address = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  return new Promise<string>((resolve) => {
    worker = new Worker(address);
    worker.onmessage = worker.onerror = () => resolve(address);
  }).finally(() => URL.revokeObjectURL(address));
}

export function stopWorker(): void {
  worker?.terminate();
}
