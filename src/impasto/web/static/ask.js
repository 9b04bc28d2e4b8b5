// Talking to the server, and finding the page's parts.

export const byId = (id) => document.getElementById(id);

const failure = (message, status) => Object.assign(new Error(message), { status });

/** Fetches an address. A refusal becomes an error that holds the server's one line. No answer has a `status` of 0. */
export async function ask(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : failure("Impasto does not answer. Is it still running?", 0);
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw failure(detail ?? `Impasto failed (${response.status}).`, response.status);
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
