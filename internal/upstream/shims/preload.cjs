// Sends each TCP connection of a Node process to mcprove's recorder, and tells it where that was meant to go.
const net = require("node:net");

const [proxy, direct] = String(process.env.MCPROVE_PORTS).split(",").map(Number);
const connect = net.Socket.prototype.connect;

/**
 * @this {net.Socket}
 * @param {...any} args
 */
net.Socket.prototype.connect = function (...args) {
  const [options, callback] = Array.isArray(args[0]) ? args[0] : Reflect.get(net, "_normalizeArgs")(args);
  const port = Number(options.port);
  if (options.path || !proxy || port === proxy || port === direct) return Reflect.apply(connect, this, args);
  const host = net.isIPv6(options.host ?? "") ? `[${options.host}]` : options.host || "localhost";
  this.prependOnceListener("connect", () => {
    const announcement = `CONNECT ${host}:${port} HTTP/1.1\r\nHost: mcprove\r\nSource-Port: ${this.localPort}\r\n\r\n`;
    net.connect(proxy, "127.0.0.1").on("error", () => this.destroy()).resume().write(announcement);
  });
  return Reflect.apply(connect, this, [{ ...options, host: "127.0.0.1", port: direct, family: 4, localAddress: undefined }, callback]);
};
