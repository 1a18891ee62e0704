// Archives, compressed files, pipes and closed reports, made with the tools that users make them with.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { zipSync } from "fflate";
import { Header } from "tar";
import { expect, test, vi } from "vitest";
import { advise, analyseCluster, compareProfiles, FileError, writeDigests } from "../src/index.js";
import { cliPath, scratch } from "./support/cli.js";
import { corpus, describeCorpus } from "./support/corpus.js";
import { fuzz } from "./support/fuzz.js";
import { DATALOADER, MadeJob, slowOn } from "./support/made-job.js";
import { saved } from "./support/profiles.js";

/** A folder that holds `job/`, and a shell in it whose temporary folder must be left empty. */
function workspace(slowRank = 1) {
  const [cwd, TMPDIR] = [scratch(), scratch()];
  new MadeJob(3)
    .steps(12, (made) =>
      made
        .host(DATALOADER, slowOn([slowRank], 100, 10_000))
        .compute(() => 30_000)
        .collective(made.world),
    )
    .write({}, join(cwd, "job"));
  const env = { ...process.env, TMPDIR, NODE_DISABLE_COMPILE_CACHE: "1" };
  function sh(script: string) {
    const whyslow = `whyslow() { "${process.execPath}" "${cliPath}" "$@"; };`;
    const { status, stdout, stderr } = spawnSync("bash", ["-c", whyslow + script], {
      cwd,
      env,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    expect(stdout + stderr).not.toContain(TMPDIR);
    expect(readdirSync(TMPDIR)).toEqual([]);
    return { status, stdout, stderr, json: () => JSON.parse(stdout || stderr) };
  }
  return { cwd, env, sh, first: `job/${readdirSync(join(cwd, "job"))[0]}` };
}

const figures = ({ stepNs, findings, ranks }) => [
  stepNs,
  findings.map(({ title }) => title),
  ranks.map(({ overall }) => overall),
];

function tarOf(entries: { path: string; type?: string; linkpath?: string; content?: string }[]) {
  const blocks = entries.flatMap(({ content = "", ...fields }) => {
    const header = new Header({
      type: "File",
      size: content.length,
      mode: 0o644,
      mtime: new Date(0),
      ...fields,
    } as never);
    header.encode();
    return [header.block, Buffer.from(content), Buffer.alloc(-content.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

const TRACE = JSON.stringify({
  traceEvents: [{ ph: "X", cat: "cpu_op", name: "aten::mm", pid: 1, tid: 1, ts: 5, dur: 5 }],
});

test.each([
  ["zip -qr run.zip job", "run.zip", "run.zip/job/"],
  ["cd job; zip -qr ../run.zip ../job; cd ..", "run.zip", "run.zip/job/"],
  ["tar cf run.tar -C job .", "run.tar", "run.tar/"],
  ["mkdir -p a/b/c/d/作业; cp -r job a/b/c/d/作业; tar czf run.tgz a", "run.tgz", "run.tgz/a/b/c/d/作业/job/"],
  ["tar cf - --format=pax job | zstd -q >run.tar.zst", "run.tar.zst", "run.tar.zst/job/"],
  [
    "tar czf run.tar.gz job; zip -q artifact run.tar.gz; mv artifact.zip download",
    "download",
    "download/run.tar.gz/job/",
  ],
  ["zstd -q --rm job/*", "job", "job/"],
  ["tar czf run.tgz job", "- <run.tgz", "stdin/job/"],
  ["zip -qr run.zip job", "<(cat run.zip)", "/dev/fd/"],
])("after `%s`, `%s` reads as the folder does", (pack, input, start) => {
  const { sh } = workspace();
  const plain = sh("whyslow job --json").json();
  const packed = sh(`${pack}; whyslow ${input} --json`).json();
  expect(figures(packed)).toEqual(figures(plain));
  for (const { file } of packed.ranks) expect(file.slice(0, start.length)).toBe(start);
});

test.each<[string, (result) => unknown]>([
  ["advisor all -d INPUT", figures],
  ["advisor all -d job -bp INPUT", ({ comparison }) => comparison.base.stepNs],
  ["cluster INPUT", ({ cluster }) => cluster.straggler],
  ["whatif INPUT --remove DataLoader --rank 1", ({ file: _, ...rest }) => rest],
  ["compare INPUT job", ({ base }) => [base.stepNs, base.rankCount]],
  ["gate INPUT job", ({ rows }) => rows],
  ["gate job -- INPUT", ({ rows }) => rows],
  ["warmup INPUT", ({ series }) => series],
  ["digest INPUT --digests d$RANDOM", ({ written }) => written.length],
])("`%s` takes an archive and stdin", (line, answer) => {
  const { sh } = workspace();
  sh("tar czf run.tgz job");
  const of = (input: string) =>
    answer(sh(`cat run.tgz | whyslow ${line.replace(" ", " --json ").replace("INPUT", input)}`).json());
  const expected = of("job");
  expect(expected).toBeTruthy();
  expect([of("run.tgz"), of("-")]).toEqual([expected, expected]);
});

test("stdin is named so, and can be given once", () => {
  const { sh, first } = workspace();
  expect(sh(`cat ${first} | whyslow - --json`).json().ranks[0].file).toBe("stdin");
  expect(sh("whyslow compare - - </dev/null").stderr).toMatch(/only one input can come from stdin/);
});

test("the library takes archives, and leaves no listener behind", async () => {
  const { sh, cwd } = workspace();
  sh("zip -qr run.zip job");
  const [path, digests] = [join(cwd, "run.zip"), join(cwd, "digests")];
  const listeners = () => ["SIGINT", "SIGTERM", "exit"].map((name) => process.listenerCount(name));
  const before = listeners();
  expect((await compareProfiles(path, join(cwd, "job"))).base.path).toBe(join(path, "job"));
  expect((await writeDigests(path, { digests })).written).toHaveLength(3);
  expect((await writeDigests(path, { digests })).kept).toHaveLength(3);
  const { report } = await analyseCluster(path, { digests });
  expect(dirname(report.ranks[0].file)).toBe(join(path, "job"));
  expect(readFileSync(join(digests, readdirSync(digests)[0]), "utf8")).toContain(join(path, "job"));
  expect(listeners()).toEqual(before);
});

test("a changed archive is digested again, though its entries keep their sizes and times", async () => {
  const path = saved("run.tar", tarOf([{ path: "rank0.json", content: TRACE }]));
  const digests = scratch();
  await writeDigests(path, { digests });
  writeFileSync(path, tarOf([{ path: "rank0.json", content: TRACE.replace('"dur":5', '"dur":9') }]));
  utimesSync(path, 9, 9);
  expect((await writeDigests(path, { digests })).written).toHaveLength(1);
});

test("no entry is written outside, and no link is followed", () => {
  const { sh, cwd } = workspace();
  const outside = scratch();
  writeFileSync(join(outside, "rank9.json"), TRACE);
  const entries = [
    { path: "link", type: "SymbolicLink", linkpath: outside },
    { path: "link/through.txt", content: "x" },
    { path: "rank8.json", type: "SymbolicLink", linkpath: join(outside, "rank9.json") },
    { path: "rank7.json", type: "Link", linkpath: join(outside, "rank9.json") },
    { path: `../../../../..${outside}/up.txt`, content: "x" },
    { path: join(outside, "absolute.txt"), content: "x" },
    { path: "../../rank0.json", content: TRACE },
    { path: "rank1.json", type: "Link", linkpath: "rank0.json" },
  ];
  writeFileSync(join(cwd, "a.tar"), tarOf(entries));
  const files = entries.flatMap(({ path, content }) => (content ? [[path, Buffer.from(content)]] : []));
  writeFileSync(join(cwd, "a.zip"), zipSync(Object.fromEntries(files)));
  symlinkSync(join(outside, "rank9.json"), join(cwd, "rank8.json"));
  const ranksOf = (script: string) =>
    sh(script)
      .json()
      .ranks.map(({ rank }) => rank);
  expect(ranksOf("whyslow a.tar --json")).toEqual([0, 1]);
  expect(ranksOf("zip -qy b.zip rank8.json; whyslow a.zip --json")).toEqual([0]);
  expect(sh("whyslow b.zip").stderr).toMatch(/^whyslow: b.zip: holds no profile/);
  expect(readdirSync(outside)).toEqual(["rank9.json"]);
});

test.each([
  ["tar czf - job | head -c 1500 >a.tgz", "a.tgz", /^a.tgz: is a damaged tar archive, or cut short/],
  ["tar cf - job | head -c 512 >a.tar", "a.tar", /^a.tar: is a damaged tar archive, or cut short/],
  ["zip -qr - job | head -c 1500 >a.zip", "a.zip", /^a.zip: cannot be unpacked as a zip archive/],
  ["zip -q0r a.zip job; sed -i s/traceEvents/traceEventz/ a.zip", "a.zip", /^a.zip: .*checksum of job\/.* is wrong/],
  ["zip -qr -P secret a.zip job", "a.zip", /^a.zip: is encrypted/],
  ["mkdir d; touch d/rank0.json; tar cf a.tar d", "a.tar", /^a.tar\/d\/rank0.json: is empty/],
  ["seq 99999 | zstd -q | head -c -9 >a.csv.zst", "a.csv.zst", /^a.csv.zst: is a damaged zstd file: unexpected end/],
  ["seq 99999 | gzip | head -c -99 >a.csv.gz", "a.csv.gz", /^a.csv.gz: is a damaged gzip file: unexpected end/],
  ["echo hello | zstd -q >a.zst", "a.zst", /^a.zst: is not a profile/],
  ["cat job/* | zstd -q --long=27 >a.json.zst", "a.json.zst", /^a.json.zst: .*limit of 32 MiB.*zstd -dc/],
  ["head -c 300M /dev/zero | zstd -q >a.zst", "a.zst", /^a.zst: unpacks to more than the limit of 250 times/],
  ["head -c 300M /dev/zero | zip -q a.zip -", "a.zip", /^a.zip: unpacks to more than the limit of 250 times/],
  ["tar cf 0 job; for n in 1 2 3 4; do tar cf $n $((n - 1)); done", "4", /^4: is packed more than the limit/],
  ["true", "- </dev/null", /^stdin: is empty/],
])("after `%s`, `%s` gets one line and exit 2", (make, input, message) => {
  const { status, stderr } = workspace().sh(`${make}; whyslow ${input}`);
  expect(stderr.replace("whyslow: ", "")).toMatch(message);
  expect([status, stderr.trim().split("\n").length]).toEqual([2, 1]);
});

test("Zstandard gives what was packed or an error, in any frames and after any damage", async () => {
  const zstd = (flag: string, input: string) =>
    execFileSync("zstd", [flag, `--stream-size=${input.length}`], { input });
  const skippable = Buffer.from("502a4d18020000000000", "hex");
  const text = TRACE + " ".repeat(300_000);
  const pieces = [0, 1, 4, 11, 42, 74, 2000].map((from, at, all) => text.slice(from, all[at + 1]));
  const whole = Buffer.concat([skippable, ...pieces.map((piece) => zstd("--check", piece)), zstd("--no-check", "")]);
  const figuresOf = async (bytes: Buffer | string) => (await advise(saved("trace.json.zst", bytes))).ranks[0].overall;
  const expected = await figuresOf(text);
  expect(await figuresOf(whole)).toEqual(expected);

  const single = zstd("--check", TRACE);
  await fc.assert(
    fc.asyncProperty(fc.nat(single.length - 1), fc.nat(7), async (at, bit) => {
      const bytes = Buffer.from(single);
      bytes[at] ^= 1 << bit;
      const outcome = await figuresOf(bytes).catch((error) => error);
      if (!(outcome instanceof FileError)) expect(outcome).toEqual(expected);
    }),
    fuzz(100),
  );
  single[single.length - 1] ^= 1;
  await expect(figuresOf(single)).rejects.toThrow(/damaged zstd file: its checksum is wrong/);
});

test("an archive of too many entries is refused", async () => {
  const entry = tarOf([{ path: "d/", type: "Directory" }]).subarray(0, 512);
  const path = saved("many.tar", Buffer.concat(Array(200_001).fill(entry)));
  await expect(advise(path)).rejects.toThrow(/many.tar: has more than the limit of 200,000 entries/);
});

test("a baseline in an archive is not reported as updated", () => {
  const results = JSON.stringify({ results: [{ command: "a", times: [1, 1, 1] }] });
  const { stderr, status } = workspace().sh(
    `echo '${results}' >a.json; zip -q a.zip a.json; whyslow gate a.zip a.json --update-baseline`,
  );
  expect([status, stderr]).toEqual([2, expect.stringMatching(/a.zip: .*cannot replace it/)]);
});

test.each(["zip", "tar", "tgz", "tar.zst", "json.zst"])("a damaged .%s is read or refused by name", async (kind) => {
  const tar = tarOf([0, 1].map((rank) => ({ path: `job/rank${rank}.json`, content: TRACE })));
  const zstd = (input: Buffer | string) => execFileSync("zstd", { input });
  const zip = zipSync({ "job/rank0.json": Buffer.from(TRACE) });
  const whole = { zip, tar, tgz: gzipSync(tar), "tar.zst": zstd(tar), "json.zst": zstd(TRACE) }[kind];
  const path = saved(`run.${kind}`, whole);
  const place = fc.nat(whole.length - 1);
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(place, fc.nat(255)), { maxLength: 3 }),
      fc.option(place, { freq: 2 }),
      async (edits, cut) => {
        const bytes = Buffer.from(whole);
        for (const [at, byte] of edits) bytes[at] = byte;
        writeFileSync(path, bytes.subarray(0, cut ?? undefined));
        const error = await advise(path).then(
          () => null,
          (error) => error,
        );
        if (error && !(error instanceof FileError && error.file.startsWith(path))) throw error;
      },
    ),
    fuzz(100),
  );
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "%s still ends the command, and the temporary folder goes",
  async (signal) => {
    const { cwd, env } = workspace();
    const child = spawn(process.execPath, [cliPath, "-"], { cwd, env });
    child.stdin.write("{");
    await vi.waitUntil(
      () => readdirSync(env.TMPDIR, { recursive: true }).some((name) => name.endsWith("stdin")),
      20_000,
    );
    child.kill(signal);
    expect(await once(child, "exit")).toEqual([null, signal]);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  },
);

describeCorpus("real profiles", () => {
  test.each(["ascend/pt2025-db-l1", "ascend/cluster4-l2", "xplane/mi300-jax-conv"])(
    "%s reads the same from an archive",
    (folder) => {
      const { sh } = workspace();
      const packed = sh(`tar cf - -C ${corpus(folder)} . | zstd -q | whyslow - --json`).json();
      expect(figures(packed)).toEqual(figures(sh(`whyslow ${corpus(folder)} --json`).json()));
    },
  );

  test.each([
    ["faults/suffixed-nvtx.sqlite", "gzip"],
    ["faults/jax-launch-bound.xplane.pb", "cat"],
    ["faults/long-header.json.gz", "cat"],
    ["ascend/pt2025-text-l1/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", "zstd"],
    ["ascend/pt2025-text-l1/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", "zstd"],
  ])("%s is known without its name, through %s", (file, filter) => {
    const { sh } = workspace();
    const piped = sh(`${filter} <${corpus(file)} | whyslow - --json`).json();
    expect(figures(piped)).toEqual(figures(sh(`whyslow ${corpus(file)} --json`).json()));
  });

  test("reports of Nsight Systems are exported by the nsys on the PATH, alone or in a folder", () => {
    const { sh, cwd } = workspace();
    const database = corpus("faults/suffixed-nvtx.sqlite");
    for (const folder of ["bin", "reports"]) mkdirSync(join(cwd, folder));
    const nsys = `#!/bin/sh\ngrep -q bad "$5" && echo "Unknown version" && exit 1\ncp ${database} "\${4#--output=}"\n`;
    writeFileSync(join(cwd, "bin/nsys"), nsys, { mode: 0o755 });
    for (const [rank, state] of ["good", "bad"].entries())
      writeFileSync(join(cwd, `reports/rank${rank}.nsys-rep`), state);
    cpSync(database, join(cwd, "reports/rank2.sqlite"));
    const withNsys = (args: string) => sh(`PATH=$PWD/bin:$PATH whyslow ${args} --json`);

    const { ranks, notices } = withNsys("reports").json();
    expect(ranks.map(({ file }) => file)).toEqual(["reports/rank0.nsys-rep", "reports/rank2.sqlite"]);
    expect(notices.map(({ file }) => basename(file))).toContain("rank1.nsys-rep");
    expect(figures(withNsys("reports/rank0.nsys-rep").json())).toEqual(figures(withNsys(database).json()));
    expect(withNsys("reports/rank1.nsys-rep").stderr).toMatch(
      /rank1.nsys-rep: could not be exported by nsys: Unknown version/,
    );
    expect(readdirSync(join(cwd, "reports"))).toHaveLength(3);
  });
});
