local server = require('agent-modes.server')

local M = {}

function M.check()
  vim.health.start('agent-modes')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed.')
  end
  if not server.is_installed() then
    return vim.health.error(server.INSTALL)
  end
  server.start()
  if not vim.wait(5000, function()
    return server.session ~= nil
  end) then
    return vim.health.error('The server has not answered.', 'Its log is ' .. vim.lsp.log.get_filename())
  end
  vim.health.ok('Workspace: ' .. vim.uri_to_fname(server.session.workspace))
  vim.health.ok('Mode: ' .. require('agent-modes.words').summary(server.session))
  for _, message in ipairs(server.messages) do
    vim.health.info(message)
  end
  for _, notice in ipairs(server.session.notices) do
    vim.health.warn(notice.text, 'Run agent-modes doctor.')
  end
  vim.health.info('The log is ' .. vim.lsp.log.get_filename())
end

return M
