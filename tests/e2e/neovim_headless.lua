-- Sets a goal through `goalward.set`, and writes what reached Neovim to the file `arg[1]`.
local seen = { progress = {}, diagnostics = {} }
local ended = false

local function await(condition)
  assert(vim.wait(240000, condition, 20), vim.inspect(seen))
end

vim.api.nvim_create_autocmd('LspProgress', {
  callback = function(event)
    table.insert(seen.progress, event.data.params)
    ended = event.data.params.value.kind == 'end'
  end,
})
vim.api.nvim_create_autocmd('DiagnosticChanged', {
  callback = function(event)
    for _, diagnostic in ipairs(event.data.diagnostics) do
      local file = vim.fs.basename(event.file)
      table.insert(seen.diagnostics, { file, diagnostic.lnum + 1, diagnostic.code, diagnostic.message })
    end
  end,
})

vim.cmd.edit('test_calc.py')
await(function() return #vim.lsp.get_clients({ name = 'goalward', bufnr = 0 }) == 1 end)
local client = vim.lsp.get_clients({ name = 'goalward' })[1]
client:exec_cmd({ command = 'goalward.set', arguments = { arg[2] } }, {}, function(refusal, status)
  seen.answer = refusal or status
  ended = ended or refusal ~= nil
end)
await(function() return ended end)

vim.cmd.Goal('show')
await(function() return vim.bo.filetype == 'markdown' and #vim.diagnostic.get(0) > 0 end)
seen.page = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
seen.left = vim.tbl_map(function(diagnostic) return diagnostic.message end, vim.diagnostic.get())
seen.status_line = GoalStatus()
vim.fn.writefile({ vim.json.encode(seen) }, arg[1])
