// Talking to the server, and finding the page's parts.

export const byId = (id) => document.getElementById(id);

/** Fetches an address. A refusal becomes an error that holds the server's one line. */
export async function ask(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("Impasto does not answer. Is it still running?");
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `Impasto failed (${response.status}).`);
}

export const askJson = async (address, options) => (await ask(address, options)).json();

export const askBitmap = async (address, options) => createImageBitmap(await (await ask(address, options)).blob());

/** An element whose children, if they are strings, stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The token is in a cookie by now.
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", location.pathname);
