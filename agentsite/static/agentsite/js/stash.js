// Keeps files in the browser over a reload. Where that is not allowed, they last as long as the page.
const KEEP_MS = 24 * 3600 * 1000;
let opened;

const settled = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

function open() {
  const request = indexedDB.open("attachments");
  request.onupgradeneeded = () => request.result.createObjectStore("files");
  return settled(request);
}

async function use(ask) {
  try {
    const files = (await (opened ??= open())).transaction("files", "readwrite").objectStore("files");
    files.delete(IDBKeyRange.upperBound([Date.now() - KEEP_MS])); // Left by tabs that were closed.
    return await settled(ask(files));
  } catch {
    return undefined;
  }
}

export const newKey = () => [Date.now(), Math.random()];
export const put = (key, blob) => use((files) => files.put(blob, key));
export const get = (key) => use((files) => files.get(key));
export const remove = (key) => use((files) => files.delete(key));
