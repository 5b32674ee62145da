// Calls to the server. Every address is relative, so that it carries the page's key.

/** The server has answered, and its message says why it did not do what was asked. */
export class Refusal extends Error {}

async function post(name, body) {
  const request = { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Error("The app does not answer. Is `actionwords label` still running?");
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/** Call one of the server's functions, and return its result. */
export async function call(name, body = {}) {
  return (await post(name, body)).json();
}

/** Fetch a run of frames as JPEG files, or null if their conversion has not got that far. */
export async function fetchPictures(request) {
  const response = await post("pictures", request);
  if (response.status === 202) return null;
  const bytes = await response.arrayBuffer();
  const lengths = new DataView(bytes);
  const pictures = [];
  for (let offset = 0; offset < bytes.byteLength; offset += 4 + pictures.at(-1).length) {
    pictures.push(new Uint8Array(bytes, offset + 4, lengths.getUint32(offset)));
  }
  return pictures;
}
