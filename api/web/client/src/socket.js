// One WebSocket connection, which closes itself if the server falls silent.

export const SILENCE_MILLISECONDS = 7000; // The server sends a heartbeat every 5 seconds.

/**
 * Connects, and sends `hello` as the first message. `closed` resolves when the connection is over.
 * @param {string} root The server's HTTP URL, with no final slash.
 * @param {{token?: string, after?: number, log?: string}} hello
 * @param {(message: any) => void} onMessage
 */
export function openSocket(root, hello, onMessage) {
  const socket = new WebSocket(`${root.replace(/^http/, "ws")}/v1/socket`);
  const watch = () => setTimeout(() => close(true), SILENCE_MILLISECONDS);
  let watchdog = watch();
  /** @type {(ending: {wasSilent: boolean}) => void} */
  let onClosed;
  /** @type {Promise<{wasSilent: boolean}>} */
  const closed = new Promise((resolve) => (onClosed = resolve));

  /** A socket that has begun to close would drop the message too, but it would log an error. @param {object} message */
  function send(message) {
    if (socket.readyState <= socket.OPEN) socket.send(JSON.stringify(message));
  }

  /** This does not wait for the closing handshake, which a dead network never completes. @param {boolean} wasSilent */
  function close(wasSilent) {
    clearTimeout(watchdog);
    socket.onopen = socket.onmessage = socket.onclose = socket.onerror = null;
    socket.close();
    onClosed({ wasSilent });
  }

  socket.onopen = () => send(hello);
  socket.onclose = socket.onerror = () => close(false);
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = watch();
    onMessage(JSON.parse(data));
  };
  return { send, close: () => close(false), closed };
}
