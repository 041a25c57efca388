// Runs the module at the given path, and prints the C string that it returns.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.run();
const memory = new Uint8Array(instance.exports.memory.buffer);
console.log(new TextDecoder().decode(memory.subarray(start, memory.indexOf(0, start))));
