package outcrop

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"iter"
	"math"
	"os"

	"google.golang.org/grpc/codes"

	pb "outcrop/outcropv1"
)

const (
	chunkBytes  = 1 << 20
	pageSize    = 1000
	waitSeconds = 30
)

// A Write holds the options of an upload, an update or a delete. What it leaves out stays as it is.
type Write struct {
	// Metadata holds values of the types of [Plain]. Nil removes a field.
	Metadata map[string]any
	// Readers are the groups that may see the document. Nil leaves them, and an empty slice opens it to everyone.
	Readers []string
	// Labels are for all of the document's figures.
	Labels []string
	// Source, for an upload, is a path, file name or link to show people. Default: the id.
	Source string
	// Bulk marks an upload as part of a large import, which single uploads overtake.
	Bulk bool
	// RequestID makes a write do nothing if it repeats one of the document's last 16.
	// Default: a new one, which its retries share.
	RequestID string
	// IfRevision gives ErrSuperseded unless the document is at this revision; 0 if it must not exist.
	IfRevision *int64
}

func (w Write) changes() (*pb.DocumentChanges, error) {
	changes := &pb.DocumentChanges{Metadata: map[string]*pb.Value{}}
	for name, plain := range w.Metadata {
		value, err := toValue(plain)
		if err != nil {
			return nil, err
		}
		changes.Metadata[name] = value
	}
	if w.Readers != nil {
		changes.Readers = &pb.Readers{Groups: w.Readers}
	}
	if w.Labels != nil {
		changes.Labels = []*pb.PageLabels{{Labels: w.Labels}}
	}
	return changes, nil
}

func (w Write) options() *pb.WriteOptions {
	if w.RequestID == "" {
		w.RequestID = rand.Text()
	}
	return &pb.WriteOptions{RequestId: w.RequestID, IfRevision: w.IfRevision}
}

// UploadFile adds or replaces a document. It returns once the file is stored, and before its figures are found.
func (c *Client) UploadFile(ctx context.Context, id, path string, write Write) (*pb.Document, error) {
	size, err := sizeOf(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return c.Upload(ctx, id, file, size, write)
}

// UploadBytes is UploadFile for a file in memory.
func (c *Client) UploadBytes(ctx context.Context, id string, content []byte, write Write) (*pb.Document, error) {
	return c.Upload(ctx, id, bytes.NewReader(content), int64(len(content)), write)
}

// Upload is UploadFile for anything that can be read again. Content of another size is refused.
func (c *Client) Upload(ctx context.Context, id string, content io.ReaderAt, size int64, write Write) (*pb.Document, error) {
	changes, err := write.changes()
	if err != nil {
		return nil, err
	}
	header := &pb.UploadHeader{
		Collection: c.collection,
		Id:         id,
		Source:     write.Source,
		Changes:    changes,
		Options:    write.options(),
		Bulk:       write.Bulk,
		SizeBytes:  &size,
	}
	var reply *pb.UploadDocumentResponse
	err = c.retry(ctx, "/outcrop.v1.DocumentService/UploadDocument", func() (err error) {
		reply, err = c.uploadOnce(ctx, header, io.NewSectionReader(content, 0, math.MaxInt64))
		return err
	})
	return reply.GetDocument(), err
}

func (c *Client) uploadOnce(ctx context.Context, header *pb.UploadHeader, content io.Reader) (*pb.UploadDocumentResponse, error) {
	// After a failed read, the call is cancelled: closing it would tell the server that it has all.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call, err := pb.NewDocumentServiceClient(c).UploadDocument(ctx)
	if err != nil {
		return nil, err
	}
	err = call.Send(&pb.UploadDocumentRequest{Part: &pb.UploadDocumentRequest_Header{Header: header}})
	for err == nil {
		chunk := make([]byte, chunkBytes)
		var count int
		count, err = content.Read(chunk)
		if count > 0 && (err == nil || err == io.EOF) {
			err = call.Send(&pb.UploadDocumentRequest{Part: &pb.UploadDocumentRequest_Chunk{Chunk: chunk[:count]}})
		}
	}
	if err != io.EOF { // the end of the content, or the server has answered already
		return nil, err
	}
	return call.CloseAndRecv()
}

// Wait returns the document once it is READY, or has FAILED with a Failure.
func (c *Client) Wait(ctx context.Context, id string) (*pb.Document, error) {
	request := &pb.BatchGetDocumentsRequest{Ids: []string{id}, WaitSeconds: waitSeconds}
	for {
		reply, err := pb.NewDocumentServiceClient(c).BatchGetDocuments(ctx, request)
		switch {
		case err != nil:
			return nil, err
		case len(reply.Documents) == 0:
			return nil, errorf(codes.NotFound, "There is no document %q.", id)
		case reply.Documents[0].State != pb.DocumentState_DOCUMENT_STATE_PENDING:
			return reply.Documents[0], nil
		}
	}
}

// Document returns a document as it is now.
func (c *Client) Document(ctx context.Context, id string) (*pb.Document, error) {
	reply, err := pb.NewDocumentServiceClient(c).GetDocument(ctx, &pb.GetDocumentRequest{Id: id})
	return reply.GetDocument(), err
}

// Update changes metadata, readers or labels without an upload.
func (c *Client) Update(ctx context.Context, id string, write Write) (*pb.Document, error) {
	changes, err := write.changes()
	if err != nil {
		return nil, err
	}
	request := &pb.UpdateDocumentRequest{Id: id, Changes: changes, Options: write.options()}
	reply, err := pb.NewDocumentServiceClient(c).UpdateDocument(ctx, request)
	return reply.GetDocument(), err
}

// Delete reports whether there was such a document.
func (c *Client) Delete(ctx context.Context, id string, write Write) (bool, error) {
	request := &pb.DeleteDocumentRequest{Id: id, Options: write.options()}
	reply, err := pb.NewDocumentServiceClient(c).DeleteDocument(ctx, request)
	return reply.GetExisted(), err
}

// Documents lists all documents by id.
func (c *Client) Documents(ctx context.Context) iter.Seq2[*pb.Document, error] {
	return Pages("", func(token string) ([]*pb.Document, string, error) {
		request := &pb.ListDocumentsRequest{PageSize: pageSize, PageToken: token}
		page, err := pb.NewDocumentServiceClient(c).ListDocuments(ctx, request)
		return page.GetDocuments(), page.GetNextPageToken(), err
	})
}

// Changes yields the changes since a cursor, a batch at a time, until there is nothing new.
// Keep a batch's Cursor once you have dealt with it. The empty cursor is the beginning.
func (c *Client) Changes(ctx context.Context, cursor string) iter.Seq2[*pb.ListChangesResponse, error] {
	return c.changes(ctx, cursor, 0)
}

// Follow is like Changes, but waits for more.
func (c *Client) Follow(ctx context.Context, cursor string) iter.Seq2[*pb.ListChangesResponse, error] {
	return c.changes(ctx, cursor, waitSeconds)
}

func (c *Client) changes(ctx context.Context, cursor string, wait float32) iter.Seq2[*pb.ListChangesResponse, error] {
	return func(yield func(*pb.ListChangesResponse, error) bool) {
		for cursor := cursor; ; {
			request := &pb.ListChangesRequest{Cursor: cursor, WaitSeconds: wait}
			batch, err := pb.NewDocumentServiceClient(c).ListChanges(ctx, request)
			if err != nil {
				yield(nil, err)
				return
			}
			cursor = batch.Cursor
			if len(batch.Changes) == 0 && wait == 0 || len(batch.Changes) > 0 && !yield(batch, nil) {
				return
			}
		}
	}
}

func sizeOf(path string) (int64, error) {
	found, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !found.Mode().IsRegular() {
		return 0, errorf(codes.InvalidArgument, "%s is not a regular file.", path)
	}
	return found.Size(), nil
}
