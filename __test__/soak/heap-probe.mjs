// Preloaded into DSH. On SIGUSR2 it collects garbage and prints what is left.
process.on('SIGUSR2', async () => {
  // Finalizers, which free what the addon holds, run between two collections.
  for (let round = 0; round < 3; round++) {
    // A plain collection keeps up to 200 MiB of empty pages.
    globalThis.gc({ type: 'major', execution: 'sync', flavor: 'last-resort' })
    await new Promise((done) => setTimeout(done, 50))
  }
  console.error(`heap in use: ${process.memoryUsage().heapUsed}.`)
})
