/**
 * A `fetch` that watches its signal itself. Node's may forget it at a garbage collection, and then
 * no timeout or abort ends the call: Node 20 once a reply has begun, and Debian's Node 18 at any time.
 */
export function abortable(send: typeof fetch): typeof fetch {
  return (url, init) =>
    new Promise((resolve, reject) => {
      const signal = init?.signal ?? undefined;
      signal?.addEventListener("abort", () => reject(signal.reason as Error));
      const watched = (reply: Response) =>
        reply.body
          ? new Response(reply.body.pipeThrough(new TransformStream(), { signal }), reply)
          : reply;
      send(url, init).then(watched).then(resolve, reject);
    });
}
