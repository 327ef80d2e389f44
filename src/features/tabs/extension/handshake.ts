import { closeCodes, type Handshake, proofOf, socketPath } from '../contract/wire.ts';

const HANDSHAKE_MILLISECONDS = 20_000;

export interface Credentials {
  address: string;
  /** The browser's key or, with no `browserId`, a pairing code. */
  secret: string;
  browserId?: string;
  name?: string;
}

export type Dialled = { socket: WebSocket; welcome: Handshake['welcome'] } | 'unreachable' | 'rejected';

/** Connects, and goes on only if the service proves that it holds the same secret. */
export async function dial({ address, secret, browserId, name }: Credentials): Promise<Dialled> {
  const socket = new WebSocket(address.replace('http', 'ws') + socketPath);
  const patience = setTimeout(() => socket.close(), HANDSHAKE_MILLISECONDS);
  const closed = new Promise<never>((_resolve, reject) => {
    socket.onclose = ({ code }) => reject(code === closeCodes.rejected ? 'rejected' : 'unreachable');
  });
  const next = <Name extends 'open' | 'message'>(event: Name) =>
    Promise.race([
      closed,
      new Promise<WebSocketEventMap[Name]>((resolve) => socket.addEventListener(event, resolve, { once: true })),
    ]);
  async function exchange<Reply>(message: Handshake['hello' | 'answer']): Promise<Reply> {
    socket.send(JSON.stringify(message));
    return JSON.parse((await next('message')).data);
  }

  try {
    await next('open');
    const nonce = crypto.randomUUID();
    const challenge = await exchange<Handshake['challenge']>({ browserId, nonce });
    const nonces: [string, string] = [nonce, challenge.nonce];
    if (challenge.proof !== (await proofOf('service', secret, nonces))) throw new Error('The proof is wrong.');
    const proof = await proofOf('browser', secret, nonces);
    const { os } = await chrome.runtime.getPlatformInfo();
    return { socket, welcome: await exchange({ proof, name: name?.trim().slice(0, 80) || brand(), platform: os }) };
  } catch (cause) {
    socket.close();
    return cause === 'unreachable' ? cause : 'rejected';
  } finally {
    clearTimeout(patience);
  }
}

function brand(): string {
  const { userAgentData } = navigator as unknown as { userAgentData: { brands: { brand: string }[] } };
  return userAgentData.brands.find(({ brand }) => !/Chromium|Brand/.test(brand))?.brand ?? 'Chromium';
}
