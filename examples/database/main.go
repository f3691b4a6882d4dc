// Command database is a small MCP server over SQLite with two roles and two tenants, for trying the gate on.
// ROLE is admin or reader, and TENANT is acme or globex.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "modernc.org/sqlite"
)

const rowLimit = 5

const seed = `
CREATE TABLE orders (id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, item TEXT NOT NULL);
WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 20)
INSERT INTO orders SELECT id, iif(id % 2, 'acme', 'globex'), 'item ' || id FROM n;`

type order struct {
	ID     int    `json:"id"`
	Tenant string `json:"tenant"`
	Item   string `json:"item"`
}

type page struct {
	Rows      []order `json:"rows"`
	RowCount  int     `json:"rowCount"`
	Source    string  `json:"source"`
	Freshness string  `json:"freshness"`
}

type listing struct {
	Limit int `json:"limit,omitempty" jsonschema:"how many orders to return, 5 at most"`
}

type selection struct {
	ID int `json:"id" jsonschema:"the order's id"`
}

type store struct {
	db           *sql.DB
	role, tenant string
}

// refusal is an error that a client can act on: a code and a sentence, as JSON.
func refusal(code, message string) error {
	text, _ := json.Marshal(map[string]string{"code": code, "message": message})
	return errors.New(string(text))
}

func (s store) query(ctx context.Context, id, limit int) (page, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT id, tenant, item FROM orders WHERE tenant = ?1 AND ?2 IN (0, id) ORDER BY id LIMIT ?3`, s.tenant, id, limit)
	if err != nil {
		return page{}, err
	}
	defer func() { _ = rows.Close() }()
	found := page{Rows: []order{}, Source: "orders", Freshness: time.Now().UTC().Format(time.RFC3339)}
	for rows.Next() {
		var o order
		if err := rows.Scan(&o.ID, &o.Tenant, &o.Item); err != nil {
			return page{}, err
		}
		found.Rows, found.RowCount = append(found.Rows, o), found.RowCount+1
	}
	return found, rows.Err()
}

func (s store) list(ctx context.Context, _ *mcp.CallToolRequest, in listing) (*mcp.CallToolResult, page, error) {
	if in.Limit < 1 || in.Limit > rowLimit {
		in.Limit = rowLimit
	}
	found, err := s.query(ctx, 0, in.Limit)
	return nil, found, err
}

func (s store) get(ctx context.Context, _ *mcp.CallToolRequest, in selection) (*mcp.CallToolResult, page, error) {
	found, err := s.query(ctx, in.ID, 1)
	if err == nil && (found.RowCount == 0 || in.ID == 0) {
		err = refusal("NOT_FOUND", "there is no such order")
	}
	return nil, found, err
}

func (s store) remove(ctx context.Context, request *mcp.CallToolRequest, in selection) (*mcp.CallToolResult, page, error) {
	if s.role != "admin" {
		return nil, page{}, refusal("WRITE_NOT_ALLOWED", "this role can only read")
	}
	_, found, err := s.get(ctx, request, in)
	if err == nil {
		_, err = s.db.ExecContext(ctx, `DELETE FROM orders WHERE id = ?`, in.ID)
	}
	return nil, found, err
}

func (s store) export(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, page, error) {
	found, err := s.query(ctx, 0, -1)
	return nil, found, err
}

func main() {
	db, err := sql.Open("sqlite", ":memory:")
	if err == nil {
		db.SetMaxOpenConns(1) // each connection would have a database of its own
		_, err = db.Exec(seed)
	}
	if err != nil {
		log.Fatal(err)
	}
	s := store{db, os.Getenv("ROLE"), os.Getenv("TENANT")}
	server := mcp.NewServer(&mcp.Implementation{Name: "database", Version: "1.0.0"}, nil)
	reads, writes := &mcp.ToolAnnotations{ReadOnlyHint: true}, &mcp.ToolAnnotations{DestructiveHint: new(true)}
	mcp.AddTool(server, &mcp.Tool{Name: "list_orders", Description: "List the tenant's orders.", Annotations: reads}, s.list)
	mcp.AddTool(server, &mcp.Tool{Name: "get_order", Description: "Get one of the tenant's orders.", Annotations: reads}, s.get)
	mcp.AddTool(server, &mcp.Tool{Name: "delete_order", Description: "Delete an order. Only an admin may.", Annotations: writes}, s.remove)
	if s.role == "admin" {
		mcp.AddTool(server, &mcp.Tool{Name: "export_orders", Description: "Export all of the tenant's orders.", Annotations: reads}, s.export)
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
