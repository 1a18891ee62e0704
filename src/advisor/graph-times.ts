import { readProfile } from "../formats/profile.js";
import { findRanks } from "../formats/recognise.js";
import { operatorRunsByNode, priceMatches } from "../graph/prices.js";
import type { Pricer } from "../graph/summary.js";
import { FileError, type Notice, noticeOf } from "../model/errors.js";
import type { OperatorGraph } from "../model/operator-graph.js";
import { text } from "../model/text.js";
import { Facts } from "../rank/facts.js";
import { stepsOf } from "../rank/steps.js";

/** Reads ONNX Runtime's profile of a model. Where its times cannot price a fusion, a notice says why. */
export async function pricerFor(graph: OperatorGraph, path: string): Promise<{ price?: Pricer; notices: Notice[] }> {
  const found = findRanks(path);
  const [source] = found.sources;
  const file = source.path;
  if (source.format !== "onnxruntime")
    throw new FileError(file, "is not a profile of ONNX Runtime; record one with SessionOptions.enable_profiling");
  const facts = new Facts(await readProfile(source));
  const { meta, device } = facts.profile;
  const notices = [...found.notices, ...facts.profile.notices];
  const unpriced = (why: string, whyCn: string): { notices: Notice[] } => ({
    notices: [...notices, noticeOf("not-measured", file, text(`Nothing is priced: ${why}`, `未估算收益：${whyCn}`))],
  });
  if (meta.vendor !== "cpu" && device.length === 0)
    return unpriced("that takes the times of the kernels.", "这需要 kernel 的耗时。");
  const byNode = operatorRunsByNode(facts, graph);
  if (byNode.size === 0)
    return unpriced(
      "no node of the model ran. The profile is of another model, or the runtime has replaced every node.",
      "模型中没有任何节点运行过。性能数据属于另一个模型，或运行时已替换了所有节点。",
    );
  const stepNs = facts.of(stepsOf).meanNs;
  return { price: (matches) => ({ file, stepNs, savingNs: priceMatches(facts, byNode, matches) }), notices };
}
