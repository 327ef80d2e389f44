/** What a site is marked for until the browser restarts: a secret was filled in there, or an agent's script ran. */
type Mark = 'secret' | 'script';

/** Ports do not keep cookies apart, so they do not count here. */
const keyOf = (mark: Mark, url: string): string => `${mark} ${URL.parse(url)?.hostname}`;

export function setMark(mark: Mark, url: string): Promise<void> {
  return chrome.storage.session.set({ [keyOf(mark, url)]: true });
}

export async function hasMark(mark: Mark, url: string): Promise<boolean> {
  return keyOf(mark, url) in (await chrome.storage.session.get(keyOf(mark, url)));
}
